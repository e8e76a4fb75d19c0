package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sorts by the keys, or with none by time, and gives the first {@code limit} rows. It holds not
 * many more than those.
 */
public record SortRows(List<Field> fields, List<SortKey> keys, long limit)
    implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    Best best = new Best(this, run.context());
    run.holding(
        best,
        () -> {
          run.read(inputs.get(0), best::add);
          best.give(output);
        });
  }

  @Override
  public String explain() {
    return "Sort by "
        + (keys.isEmpty() ? "time" : "(" + SortKey.explain(keys, fields) + ")")
        + (limit == Long.MAX_VALUE ? "" : ", keeping " + limit);
  }

  private static final class Best implements FiniteRun.Held {
    private final SortRows sort;
    private final OperatorContext context;
    private RowBuffer rows;

    /** Whether the buffer begins with the best rows so far, in order. */
    private boolean full;

    Best(SortRows sort, OperatorContext context) {
      this.sort = sort;
      this.context = context;
      rows = new RowBuffer(sort.fields);
    }

    void add(Batch batch) {
      rows.add(full ? contenders(batch) : batch);
      if (rows.size() / 2 > sort.limit) {
        RowBuffer fewer = new RowBuffer(sort.fields);
        give(fewer::add);
        rows = fewer;
        full = true;
      }
    }

    private Batch contenders(Batch batch) {
      RowOrder order = new RowOrder(rows, sort.keys, false);
      Column[] columns = batch.rows().columnArray();
      return batch.filter(row -> order.compare(columns, row, (int) sort.limit - 1) <= 0);
    }

    void give(Consumer<Batch> output) {
      rows.give(
          new RowOrder(rows, sort.keys, sort.keys.isEmpty()).sorted(context),
          (int) Math.min(sort.limit, rows.size()),
          output);
    }

    @Override
    public long bytes() {
      return rows.bytes();
    }
  }
}
