package io.sluice.engine.snapshot;

import com.google.common.collect.Lists;
import io.sluice.connectors.binding.TableBinding;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.table.lookup.Lookup;
import io.sluice.connectors.table.lookup.Matches;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of a lookup table, as it was when the query began. */
record TableRows(List<Field> columns, List<List<@Nullable Object>> rows, @Override long bytes)
    implements FixedRows {
  @Override
  public Split read(PlanNode.Scan scan, Consumer<Problem> problems, Consumer<String> warnings) {

    return Split.of(
        () ->
            Lists.partition(rows, Batch.PREFERRED_SIZE).stream()
                .map(part -> ViewRows.scan(scan, Rows.of(columns, part)))
                .iterator());
  }

  static TableRows fetch(String name, TableBinding table, Consumer<String> warnings)
      throws InterruptedException {
    try (Lookup lookup =
        table.open(
            List.of(), warning -> warnings.accept("In the table " + name + ": " + warning))) {
      Matches all = lookup.fetch(List.of(List.of())).get(0);
      all.failure()
          .ifPresent(
              reason -> {
                throw new SluiceException(
                    ErrorCode.INVALID_VALUE, "The table " + name + " cannot be read: " + reason);
              });
      return new TableRows(
          table.columns(), all.rows(), lookup.cachedBytes() + lookup.loadedBytes());
    }
  }
}
