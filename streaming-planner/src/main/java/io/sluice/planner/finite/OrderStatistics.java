package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.Keys;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.spill.BoundedOutput;
import io.sluice.planner.spill.ExternalSort;
import io.sluice.planner.spill.PagedRows;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the rows of an {@link OrderStatistic}, which are a group's keys and then the arguments, and
 * gives one row for each group that stands for all of its rows.
 */
final class OrderStatistics implements BatchStage {
  private final FiniteRun run;
  private final OrderStatistic function;
  private final List<Field> fields;
  private final List<Field> outputFields;
  private final List<SortKey> keys;
  private final Consumer<Batch> output;
  private final ExternalSort sort;

  OrderStatistics(FiniteRun run, GroupLayout layout, int call, Consumer<Batch> output) {
    this.run = run;
    this.output = output;
    function = (OrderStatistic) requireNonNull(layout.calls().get(call).user());
    fields = Keys.fields(layout.input(), layout.stageColumns(call));
    outputFields = layout.stageOutput(call);
    keys =
        IntStream.range(0, layout.keys().size())
            .mapToObj(key -> new SortKey(key, false, false))
            .toList();
    SortKey value = new SortKey(keys.size(), function.isDescending(), false);
    sort =
        new ExternalSort(
            run, fields, Stream.concat(keys.stream(), Stream.of(value)).toList(), Long.MAX_VALUE);
  }

  @Override
  public void add(Batch batch) {
    Batch rows = batch;
    if (fields.get(keys.size()).type().kind() == TypeKind.ANY) {
      ObjectColumn values = (ObjectColumn) rows.column(keys.size());
      IntPredicate taken = row -> function.takes(requireNonNull(values.get(row)));
      // The aggregate reports the others.
      output.accept(rows.filter(taken.negate()));
      rows = rows.filter(taken);
    }
    sort.add(rows);
  }

  @Override
  public void finish() {
    try (PagedRows sorted = PagedRows.of(run, fields, sort)) {
      PagedRows.Cursor cursor = sorted.newCursor();
      BoundedOutput buffer = new BoundedOutput(run, outputFields, output);
      for (long from = 0, to; from < sorted.size(); from = to) {
        to = cursor.endOfRun(from, sorted.size(), keys);
        List<?> summary = function.summary(arguments(cursor, from, to));
        int row = buffer.nextRow();
        for (int column = 0; column < fields.size(); column++) {
          buffer
              .column(column)
              .set(
                  row,
                  column < keys.size()
                      ? cursor.box(from, column)
                      : summary.get(column - keys.size()));
        }
        buffer.commit(row, 0);
      }
      buffer.finish();
    }
  }

  @Override
  public void close() {
    sort.close();
  }

  private List<List<?>> arguments(PagedRows.Cursor cursor, long from, long to) {
    if (to - from > Integer.MAX_VALUE) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "A percentile or MODE takes at most 2,147,483,647 values; use APPROX_PERCENTILE");
    }
    return new AbstractList<>() {
      @Override
      public List<?> get(int index) {
        List<@Nullable Object> values = new ArrayList<>(fields.size() - keys.size());
        for (int column = keys.size(); column < fields.size(); column++) {
          values.add(cursor.box(from + index, column));
        }
        return values;
      }

      @Override
      public int size() {
        return (int) (to - from);
      }
    };
  }
}
