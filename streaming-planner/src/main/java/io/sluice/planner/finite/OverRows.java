package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Adds a column for each of some functions with one PARTITION BY and ORDER BY.
 *
 * @param byTime whether rows that sort alike are taken by time, and not as they came
 */
public record OverRows(
    List<Field> input,
    List<Integer> partition,
    List<SortKey> order,
    boolean byTime,
    List<WindowFunction> functions)
    implements FiniteOperator {
  public List<Field> outputFields() {
    return Stream.concat(
            input.stream(), functions.stream().map(function -> function.resultField(input)))
        .toList();
  }

  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    RowBuffer rows = new RowBuffer(input);
    run.holding(
        rows,
        () -> {
          run.read(inputs.get(0), rows::add);
          List<OverColumn> columns =
              functions.stream()
                  .map(each -> new OverColumn(each, input, rows, run.context()))
                  .toList();
          run.holding(
              () -> columns.stream().mapToLong(OverColumn::bytes).sum(),
              () -> {
                compute(rows, columns, run.context());
                give(rows, columns, output);
              });
        });
  }

  private void compute(RowBuffer rows, List<OverColumn> columns, OperatorContext context) {
    List<SortKey> keys =
        partition.stream().map(column -> new SortKey(column, false, false)).toList();
    int[] sorted =
        new RowOrder(rows, Stream.concat(keys.stream(), order.stream()).toList(), byTime)
            .sorted(context);
    RowOrder partitions = new RowOrder(rows, keys, false);
    int from = 0;
    for (int to = 1; to <= sorted.length; to++) {
      if (to == sorted.length || partitions.compare(sorted[from], sorted[to]) != 0) {
        OverPartition one =
            new OverPartition(rows, input, order, Arrays.copyOfRange(sorted, from, to));
        columns.forEach(column -> column.compute(one));
        from = to;
      }
    }
  }

  private static void give(RowBuffer rows, List<OverColumn> columns, Consumer<Batch> output) {
    Rows results = new Rows(rows.size(), columns.stream().map(OverColumn::values).toList());
    for (int from = 0; from < rows.size(); from += Batch.PREFERRED_SIZE) {
      int[] part =
          IntStream.range(from, Math.min(rows.size(), from + Batch.PREFERRED_SIZE))
              .filter(row -> columns.stream().noneMatch(column -> column.hasFailed(row)))
              .toArray();
      Batch batch = rows.gather(part, part.length);
      output.accept(batch.withRows(batch.rows().beside(results.gather(part, part.length))));
    }
  }

  @Override
  public String explain() {
    return "Over %s in order of %s: %s"
        .formatted(
            Keys.names(input, partition),
            "(" + SortKey.explain(order, input) + ")",
            functions.stream()
                .map(function -> function.resultField(input).name())
                .collect(Collectors.joining(", ")));
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }
}
