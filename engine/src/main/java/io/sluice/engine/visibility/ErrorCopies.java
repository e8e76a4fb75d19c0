package io.sluice.engine.visibility;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.query.RunningQuery;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Keeps those who are not admins from what is made of {@code sys.errors}, also if their query was
 * open before that began. Its own lock guards its fields.
 */
final class ErrorCopies {
  private final Set<RunningQuery> open = Collections.newSetFromMap(new WeakHashMap<>());
  private Set<ObjectName> latest = Set.of();

  static Optional<SluiceException> refusal(Plan plan, Set<ObjectName> copies) {
    return plan.scans().stream()
        .map(PlanNode.Scan::stream)
        .filter(
            read ->
                read.schema().equals(Statement.USER_SCHEMA)
                    && copies.contains(ObjectName.stream(read.name())))
        .findFirst()
        .map(
            read ->
                new SluiceException(
                    ErrorCode.NOT_PERMITTED,
                    "Only admins read '%s', as it is or was given all users' rows of sys.errors; a plain view would give each user their own"
                        .formatted(read.name())));
  }

  /** Closes the query and throws if the catalog has changed so since it was planned. */
  void watch(QueryHandle query, Plan plan) {
    Set<ObjectName> copies;
    synchronized (this) {
      copies = latest;
      if (query instanceof RunningQuery running) {
        open.add(running);
      }
    }
    Optional<SluiceException> refusal = copies.isEmpty() ? Optional.empty() : refusal(plan, copies);
    if (refusal.isPresent()) {
      query.close();
      throw refusal.get();
    }
  }

  void update(Set<ObjectName> copies) {
    List<RunningQuery> queries;
    synchronized (this) {
      queries = latest.containsAll(copies) ? List.of() : List.copyOf(open);
      latest = copies;
    }
    queries.forEach(
        query -> refusal(query.request().blueprint().plan(), copies).ifPresent(query::fail));
  }
}
