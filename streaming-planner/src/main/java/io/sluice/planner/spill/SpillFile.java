package io.sluice.planner.spill;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.Field;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows with their times in a temporary file, in blocks. All are added before any is read. */
public final class SpillFile implements Iterable<Batch>, AutoCloseable {
  private static final long FEWEST_BYTES = 2 << 10;
  private static final long MOST_BYTES = 256 << 10;

  private final SpillContext run;
  private final List<Field> fields;
  private final long blockBytes;

  /** The rows that wait for a block to fill, copied so as to keep no batch or dictionary alive. */
  private ColumnBuilder[] pending;

  private int pendingRows;
  private @Nullable TemporaryFile file;
  private long pendingBytes;

  private long rows;
  private int blocks;

  /** For each block, and then for the end: its place in the file and its first row. */
  private long[] offsets = new long[2];

  private long[] firstRows = new long[2];

  public SpillFile(SpillContext run, List<Field> fields) {
    this.run = run;
    this.fields = RowBuffer.withTime(fields);
    blockBytes = blockBytes(run);
    pending = ColumnBuilder.of(this.fields, 0);
  }

  /** About what a block takes in memory. Hash partitions fill one each at a time. */
  public static long blockBytes(SpillContext run) {
    return Longs.constrainToRange(
        run.smallestShare() / HashPartitions.COUNT, FEWEST_BYTES, MOST_BYTES);
  }

  public void add(Batch batch) {
    Rows all = new Rows(batch.size(), List.of(RowBuffer.columnsOf(batch)));
    long[] sizes = sizesOfRows(all);
    for (int from = 0, to = 0; from < all.size(); from = to) {
      while (to < all.size() && pendingBytes < blockBytes) {
        pendingBytes += sizes[to++];
      }
      Rows part = all.slice(from, to);
      for (int column = 0; column < pending.length; column++) {
        pending[column].ensureCapacity(pendingRows + part.size());
        pending[column].copyAll(pendingRows, part.column(column), part.size());
      }
      pendingRows += part.size();
      rows += part.size();
      if (pendingBytes >= blockBytes) {
        flush();
      }
    }
  }

  public long rows() {
    return rows;
  }

  /** Writes the rows that wait for a block to fill. */
  public void flush() {
    if (pendingRows == 0) {
      return;
    }
    StateWriter writer = new StateWriter();
    BatchCodec.write(RowBuffer.batchOf(Rows.built(pendingRows, pending)), writer);
    byte[] bytes = writer.toBytes();
    dropPending();
    if (file == null) {
      file = run.newTemporaryFile();
    }
    file.append(bytes);
    if (++blocks == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * blocks);
      firstRows = Arrays.copyOf(firstRows, 2 * blocks);
    }
    offsets[blocks] = offsets[blocks - 1] + bytes.length;
    firstRows[blocks] = rows;
  }

  @Override
  public Iterator<Batch> iterator() {
    flush();
    return IntStream.range(0, blocks).mapToObj(this::block).iterator();
  }

  @Override
  public void close() {
    dropPending();
    if (file != null) {
      file.close();
    }
  }

  int blockOf(long row) {
    int found = Arrays.binarySearch(firstRows, 0, blocks, row);
    return found >= 0 ? found : -found - 2;
  }

  long firstRow(int block) {
    return firstRows[block];
  }

  Batch block(int block) {
    run.context().checkAlive();
    int length = (int) (offsets[block + 1] - offsets[block]);
    return BatchCodec.read(new StateReader(requireNonNull(file).read(offsets[block], length)));
  }

  private void dropPending() {
    pending = ColumnBuilder.of(fields, 0);
    pendingRows = 0;
    pendingBytes = 0;
  }

  /** A few rows may be far larger than the others, and a sort may bring those together. */
  private static long[] sizesOfRows(Rows rows) {
    long[] bytes = RowArrays.repeat((long) Long.BYTES * rows.columns().size(), rows.size());
    for (Column column : rows.columns()) {
      if (column instanceof ObjectColumn objects) {
        for (int row = 0; row < bytes.length; row++) {
          bytes[row] += ValueSizes.estimate(objects.get(row));
        }
      }
    }
    return bytes;
  }
}
