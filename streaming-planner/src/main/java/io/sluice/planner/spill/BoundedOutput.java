package io.sluice.planner.spill;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * An {@link OutputBuffer} that passes its rows on early if they are large. It is for values that
 * are newly made or read from disk, and so count as no operator's state.
 */
public final class BoundedOutput {
  private static final int BLOCKS_PER_BATCH = 8;

  private final OutputBuffer buffer;
  private final int[] objects;
  private final long mostBytes;
  private long bytes;

  public BoundedOutput(SpillContext run, List<Field> fields, Consumer<Batch> output) {
    buffer = run.buffer(fields, output);
    objects =
        IntStream.range(0, fields.size())
            .filter(column -> ColumnStorage.of(fields.get(column).type()) == ColumnStorage.OBJECT)
            .toArray();
    mostBytes = BLOCKS_PER_BATCH * SpillFile.blockBytes(run);
  }

  public int nextRow() {
    return buffer.nextRow();
  }

  /** As {@link OutputBuffer#nextRow(Column[], int)}. */
  public int nextRow(Column[] source, int sourceRow) {
    return buffer.nextRow(source, sourceRow);
  }

  public ColumnBuilder column(int index) {
    return buffer.column(index);
  }

  /** Ends the row that {@code nextRow} has given. */
  public void commit(int row, long start) {
    for (int column : objects) {
      bytes += ValueSizes.estimate(buffer.column(column).build().box(row, DataType.ANY));
    }
    buffer.commit(start);
    if (bytes > mostBytes) {
      buffer.advance(Long.MIN_VALUE);
      bytes = 0;
    }
  }

  public void finish() {
    buffer.finish();
  }
}
