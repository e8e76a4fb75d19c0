package io.sluice.gateway.snapshot;

import com.google.common.collect.Lists;
import io.sluice.connectors.TableBinding;
import io.sluice.connectors.lookup.Lookup;
import io.sluice.connectors.lookup.Matches;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.circuit.ViewRows;
import io.sluice.gateway.problem.Problem;
import io.sluice.planner.plan.PlanNode;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of a lookup table, fetched when they are first read. */
final class TableRows implements FixedRows {
  private final String name;
  private final TableBinding table;
  private @Nullable List<List<@Nullable Object>> rows;

  TableRows(String name, TableBinding table) {
    this.name = name;
    this.table = table;
  }

  @Override
  public Iterator<Batch> read(
      PlanNode.Scan scan, Consumer<Problem> problems, Consumer<String> warnings) {
    if (rows == null) {
      rows = fetch(warnings);
    }
    return Lists.partition(rows, Batch.PREFERRED_SIZE).stream()
        .map(part -> ViewRows.scan(scan, Rows.of(table.columns(), part)))
        .iterator();
  }

  private List<List<@Nullable Object>> fetch(Consumer<String> warnings) {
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
      return all.rows();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped", e);
    }
  }
}
