package io.sluice.engine.visibility;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.catalog.SystemTables;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Stands for a scan of {@code sys.queries}, and gives the rows that a user may see. */
record ListedQueries(PlanNode.Scan scan, Supplier<List<QueryStatus>> queries)
    implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    Rows rows =
        Rows.of(
            SystemTables.QUERIES.columns(), queries.get().stream().map(SystemTables::row).toList());
    if (rows.size() > 0) {
      output.accept(ViewRows.scan(scan, rows));
    }
  }

  @Override
  public String explain() {
    return "The queries that the user may see";
  }
}
