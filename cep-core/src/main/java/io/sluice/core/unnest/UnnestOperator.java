package io.sluice.core.unnest;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.Stateful;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs an {@link UnnestSpec}. */
final class UnnestOperator extends SingleInputOperator implements Stateful {
  private final UnnestSpec spec;
  private final OperatorContext context;
  private final List<Field> added;

  /** Whether the current update has given a row yet. */
  private boolean inUpdate;

  private boolean splitUpdate;
  private long cti = Long.MIN_VALUE;

  /** The rows of one output batch. */
  private final class Part {
    final int[] sourceRows;
    final boolean[] continuations;
    final ColumnBuilder[] columns;
    int size;

    Part(long wanted) {
      int capacity = (int) Math.min(wanted, Batch.PREFERRED_SIZE);
      sourceRows = new int[capacity];
      continuations = new boolean[capacity];
      columns = ColumnBuilder.of(added, capacity);
    }

    void add(int sourceRow, @Nullable Object element, @Nullable Long position) {
      int values = columns.length - (spec.ordinality() ? 1 : 0);
      for (int i = 0; i < values; i++) {
        columns[i].set(
            size, spec.spread() && element instanceof List<?> struct ? struct.get(i) : element);
      }
      if (spec.ordinality()) {
        columns[values].set(size, position);
      }
      sourceRows[size] = sourceRow;
      continuations[size++] = inUpdate;
      inUpdate = true;
    }

    void give(Batch source, boolean midUpdate) {
      Rows all = source.rows().gather(sourceRows, size).beside(Rows.built(size, columns));
      splitUpdate |= midUpdate;
      output.accept(
          source
              .gather(sourceRows, size, all)
              .withContinuations(continuations)
              .withEndsMidUpdate(midUpdate));
      context.checkAlive();
    }
  }

  UnnestOperator(UnnestSpec spec, OperatorContext context, Receiver output) {
    super(output);
    this.spec = spec;
    this.context = context;
    List<Field> fields = spec.outputFields();
    added = fields.subList(spec.input().size(), fields.size());
  }

  @Override
  public void accept(Batch batch) {
    @Nullable Object[] arrays = ((ObjectColumn) batch.column(spec.column())).values();
    long total = 0;
    for (int row = 0; row < batch.size(); row++) {
      total += arrays[row] instanceof List<?> list ? Math.max(1, list.size()) : 1;
    }
    Part part = new Part(total);
    for (int row = 0; row < batch.size(); row++) {
      inUpdate &= batch.continuesUpdate(row);
      Object array = arrays[row];
      if (array != null && !(array instanceof List)) {
        context.rowError(
            "UNNEST needs an array in " + spec.input().get(spec.column()).name(), array::toString);
        continue;
      }
      List<?> elements = array == null ? List.of() : (List<?>) array;
      for (int i = 0; i < Math.max(elements.size(), spec.outer() ? 1 : 0); i++) {
        if (part.size == Batch.PREFERRED_SIZE) {
          part.give(batch, inUpdate);
          part = new Part(total);
        }
        if (elements.isEmpty()) {
          part.add(row, null, null);
        } else {
          part.add(row, elements.get(i), i + 1L);
        }
      }
    }
    if (part.size > 0) {
      part.give(batch, batch.endsMidUpdate());
    }
    if (splitUpdate && !batch.endsMidUpdate()) {
      advance(cti);
    }
  }

  @Override
  public void advance(long newCti) {
    cti = newCti;
    splitUpdate = false;
    output.advance(newCti);
  }

  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    state.writeLong(cti);
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] state) {
    cti = Math.max(cti, new StateReader(state).readLong());
  }
}
