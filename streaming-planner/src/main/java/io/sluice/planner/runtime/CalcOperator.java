package io.sluice.planner.runtime;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.RowSelector;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.BatchLimit;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.spi.DataType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs a {@link CalcSpec}. */
final class CalcOperator extends SingleInputOperator {
  private static final long LARGE_ROW_BYTES = BatchLimit.BYTES / Batch.PREFERRED_SIZE;

  private final CalcSpec spec;
  private final OperatorContext context;
  private final CalcPrograms programs;
  private final RowSelector selector = new RowSelector();

  /** Whether its batches need their times and marks, and not just their values. */
  private final boolean timed;

  /** Fewer than a batch has, where hundreds of columns are computed. */
  private final int mostRows;

  CalcOperator(CalcSpec spec, boolean timed, OperatorContext context, Receiver output) {
    super(output);
    this.timed = timed;
    int computed = Collections.frequency(spec.sources(), CalcSpec.COMPUTED);
    this.mostRows =
        (long) computed * Long.BYTES <= LARGE_ROW_BYTES
            ? Integer.MAX_VALUE
            : (int) Math.max(1, BatchLimit.BYTES / Long.BYTES / computed);
    this.spec = spec;
    this.context = context;
    this.programs = new CalcPrograms(spec, context.runValues(), context::stampTime);
    programs.allowEarlyStops();
  }

  @Override
  public void accept(Batch batch) {
    int done = compute(batch.size() <= mostRows ? batch : piece(batch, 0, mostRows));
    // Large values go on in pieces, each of which is given twice the rows that the last one took.
    for (int from = done; from < batch.size(); from += done) {
      context.checkAlive();
      done =
          compute(
              piece(
                  batch, from, (int) Math.min(batch.size(), from + Math.min(mostRows, 2L * done))));
    }
  }

  private static Batch piece(Batch batch, int from, int to) {
    int[] rows = RowArrays.range(from, to);
    return batch
        .gather(rows, rows.length, batch.rows().gather(rows, rows.length))
        .withEndsMidUpdate(to < batch.size() ? batch.continuesUpdate(to) : batch.endsMidUpdate());
  }

  /** Gives the results of some first rows, and returns how many rows those were. */
  private int compute(Batch given) {
    int width = spec.outputs().size();
    Scratch scratch = Scratch.forRows(given.size());
    ColumnBuilder[] computed = new ColumnBuilder[width];
    for (int column = 0; column < width; column++) {
      if (spec.sources().get(column) == CalcSpec.COMPUTED) {
        DataType type = spec.outputs().get(column);
        computed[column] =
            spec.filters() ? scratch.builder(type) : new ColumnBuilder(type, given.size());
      }
    }
    int[] selected = scratch.rowNumbers();
    int count = programs.run(given.rows(), given.starts(), computed, selected, context);
    int done = programs.rowsDone();
    Batch batch = done < given.size() ? piece(given, 0, done) : given;
    if (count == 0) {
      selector.skip(batch);
      return done;
    }
    List<Column> columns = new ArrayList<>(width);
    for (int column = 0; column < width; column++) {
      int source = spec.sources().get(column);
      if (source != CalcSpec.COMPUTED) {
        columns.add(
            count < batch.size()
                ? batch.column(source).gather(selected, count)
                : batch.column(source));
      } else {
        // A result may wait long for its reader, so it must not hold arrays made for all rows.
        Column values = computed[column].build();
        columns.add(spec.filters() || count < given.size() ? values.slice(0, count) : values);
      }
    }
    Rows rows = new Rows(count, columns);
    if (programs.keptBytes() > count * LARGE_ROW_BYTES) {
      context.batchLimit().fit(count, rows.estimateBytes());
    }
    output.accept(
        timed
            ? selector.select(batch, selected, count, rows)
            : new Batch(rows, RowArrays.zeros(count)));
    return done;
  }
}
