package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Puts the rows of a subquery, the second input, beside each row of the first. */
public record LateralJoin(Subquery subquery, List<Field> added, Kind kind)
    implements BoundRows.Binder {
  /** How many rows a row of the input gives. */
  public enum Kind {
    /** One for each of the subquery's. */
    INNER,
    /** Likewise, and one with NULLs if it has none. */
    OUTER,
    /** As OUTER, but it is an error if the subquery has several. */
    SCALAR
  }

  public List<Field> outputFields() {
    return Stream.concat(subquery.input().stream(), added.stream()).toList();
  }

  @Override
  public int binding() {
    return subquery.binding();
  }

  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    SubqueryCache<Batches> answers =
        run.kept(
            this, () -> new SubqueryCache<>(subquery, inputs.get(1), run, Batches::new, this::add));
    answers.restart();
    List<Batch> padding =
        kind == Kind.INNER ? List.of() : List.of(new Batch(Rows.nulls(added), new long[1]));
    OutputBuffer buffer = run.buffer(outputFields(), output);
    run.read(
        inputs.get(0),
        batch -> {
          Column[] columns = batch.rows().columnArray();
          for (int row = 0; row < batch.size(); row++) {
            List<Batch> answer =
                subquery.isWanted(batch, row) ? answers.of(batch, row).list() : List.of();
            for (Batch partners : answer.isEmpty() ? padding : answer) {
              pair(columns, row, batch.starts()[row], partners, buffer);
            }
          }
          buffer.advance(Long.MIN_VALUE);
        });
  }

  private void add(Batches answer, Batch rows) {
    answer.add(rows);
    if (kind == Kind.SCALAR && answer.rowCount() > 1) {
      throw new SluiceException(
          ErrorCode.CARDINALITY_VIOLATION,
          "A subquery that stands for one value gave more than one row; add an aggregate or LIMIT"
              + " 1, or test it with IN");
    }
  }

  private static void pair(
      Column[] columns, int row, long start, Batch partners, OutputBuffer buffer) {
    for (int partner = 0; partner < partners.size(); partner++) {
      int next = buffer.nextRow(columns, row);
      for (int column = 0; column < partners.rows().columns().size(); column++) {
        buffer.column(columns.length + column).copy(next, partners.column(column), partner);
      }
      buffer.commit(start);
    }
  }

  @Override
  public String explain() {
    return "Join a subquery, run " + subquery.explain();
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }
}
