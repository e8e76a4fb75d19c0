package io.sluice.engine.query;

import io.sluice.core.operator.LimitSpec;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.planner.plan.Plan;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A planned query that is to be started.
 *
 * @param user null for a view or a standing query
 * @param catalog the one that it was planned against
 * @param lineage the streams that it reads, derived ones included
 */
public record QueryRequest(
    String id,
    QueryStatus.Kind kind,
    @Nullable String user,
    String sql,
    Blueprint blueprint,
    Catalog catalog,
    Set<ObjectName> lineage) {
  /** A limit of 0 rows is none. */
  public static QueryRequest ofClient(
      String id, Caller caller, String sql, Plan plan, long maxRows, Catalog catalog) {
    return new QueryRequest(
        id,
        QueryStatus.Kind.CONTINUOUS,
        caller.name(),
        sql,
        Blueprint.ofClient(maxRows == 0 ? plan : plan.through(new LimitSpec(0, maxRows))),
        catalog.restrictedTo(catalog.lineage(plan.streams())),
        catalog.lineage(plan.streams()));
  }
}
