package io.sluice.engine.visibility;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.catalog.Successor;
import io.sluice.engine.query.RunningQuery;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** From when on the errors of a stream or a view quote nothing that only admins may read. */
  private final Map<ObjectName, Long> openSince = new HashMap<>();

  /** The same for any other, which may have been such a copy in the engine's last life. */
  private long started = Long.MAX_VALUE;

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
                    "Only admins read '%s', as it is or was given all users' rows of sys.errors or sys.queries; a plain view would give each user their own"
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

  void update(Catalog catalog, long now) {
    Set<ObjectName> copies = catalog.copiesOfErrors();
    List<RunningQuery> queries;
    synchronized (this) {
      queries = latest.containsAll(copies) ? List.of() : List.copyOf(open);
      latest = copies;
      noteOpen(catalog, now);
    }
    queries.forEach(
        query -> refusal(query.request().blueprint().plan(), copies).ifPresent(query::fail));
  }

  /** Whether the rows that a stream or a view lost at that time may have been such copies. */
  synchronized boolean mayQuote(String name, long time) {
    return time < openSince.getOrDefault(ObjectName.stream(name), started);
  }

  private void noteOpen(Catalog catalog, long now) {
    if (started == Long.MAX_VALUE) {
      started = now;
      catalog
          .baseStreams()
          .forEach(kept -> openSince.put(ObjectName.stream(kept.name()), Long.MIN_VALUE));
    }
    // A dropped one stays closed until its name is used again, as it may still be reporting.
    openSince.replaceAll(
        (name, since) -> since == Long.MAX_VALUE && catalog.find(name).isPresent() ? now : since);
    latest.forEach(name -> openSince.put(name, Long.MAX_VALUE));
    for (Successor next : catalog.successors()) {
      if (next.entry().definition() instanceof Durable query
          && catalog.readsErrors(query.blueprint().plan())) {
        openSince.put(next.entry().name(), Long.MAX_VALUE);
      }
    }
  }
}
