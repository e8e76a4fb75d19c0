package io.sluice.planner.spill;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.TemporaryFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows with their times in a temporary file, in blocks. All are added before any is read. */
public final class SpillFile implements Iterable<Batch>, AutoCloseable {
  /** So many blocks fit in the query's memory. */
  private static final int BLOCKS_IN_MEMORY = 512;

  private static final long FEWEST_BYTES = 2 << 10;
  private static final long MOST_BYTES = 256 << 10;

  private final FiniteRun run;
  private final List<Field> fields;
  private final long blockBytes;
  private final List<Rows> pending = new ArrayList<>();
  private @Nullable TemporaryFile file;
  private long pendingBytes;
  private long totalBytes;
  private long rows;
  private int blocks;

  /** For each block, and then for the end: its place in the file and its first row. */
  private long[] offsets = new long[2];

  private long[] firstRows = new long[2];

  public SpillFile(FiniteRun run, List<Field> fields) {
    this.run = run;
    this.fields = RowBuffer.withTime(fields);
    blockBytes = blockBytes(run);
  }

  /** About what a block takes in memory. */
  public static long blockBytes(FiniteRun run) {
    return Longs.constrainToRange(
        run.context().memoryAllowance() / BLOCKS_IN_MEMORY, FEWEST_BYTES, MOST_BYTES);
  }

  public void add(Batch batch) {
    Rows all = new Rows(batch.size(), List.of(RowBuffer.columnsOf(batch)));
    long rowBytes = 1 + all.estimateBytes() / Math.max(1, all.size());
    for (int from = 0, count; from < all.size(); from += count) {
      count = (int) Math.min(all.size() - from, 1 + (blockBytes - pendingBytes) / rowBytes);
      pending.add(all.slice(from, from + count));
      pendingBytes += count * rowBytes;
      totalBytes += count * rowBytes;
      rows += count;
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
    if (pending.isEmpty()) {
      return;
    }
    StateWriter writer = new StateWriter();
    BatchCodec.write(RowBuffer.batchOf(Rows.concat(fields, pending)), writer);
    byte[] bytes = writer.toBytes();
    pending.clear();
    pendingBytes = 0;
    if (file == null) {
      file = run.context().newTemporaryFile();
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
    pending.clear();
    if (file != null) {
      file.close();
    }
  }

  int rowsPerBlock() {
    return (int)
        Longs.constrainToRange(
            blockBytes * rows / Math.max(1, totalBytes), 1, Batch.PREFERRED_SIZE);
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
}
