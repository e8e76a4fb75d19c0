package io.sluice.engine.cluster;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.problem.ErrorLog;
import io.sluice.engine.scheduler.Workers;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * All standing queries with {@code ENGINE='flink'}. Their jobs go on when the gateway stops, and
 * are found again when it starts.
 */
public final class ClusterQueries {
  private static final long POLL_MILLIS = 1000;

  private final Clusters clusters;
  private final Workers workers;
  private final ErrorLog errors;
  private final JobTable table;
  private final Map<Long, ClusterQuery> queries = new ConcurrentSkipListMap<>();

  public ClusterQueries(Clusters clusters, Workers workers, ErrorLog errors, Storage storage) {
    this.clusters = clusters;
    this.workers = workers;
    this.errors = errors;
    this.table = new JobTable(storage);
  }

  /** Waits for no cluster. */
  public synchronized void recover(Catalog catalog) {
    table.load().forEach((id, data) -> restore(id, data, catalog));
    follow(catalog, false);
    workers.repeat(POLL_MILLIS, this::poll);
  }

  /** Notes what a statement wants, for {@link #settle}. */
  public synchronized void update(Catalog catalog) {
    follow(catalog, true);
  }

  public void retry(CatalogEntry entry) {
    of(entry).retry();
  }

  public void goOnFrom(CatalogEntry entry, String savepoint) {
    of(entry).goOnFrom(savepoint);
  }

  /** Waits for the job of a query that is being made or resumed. */
  public Optional<SluiceException> startFailure(CatalogEntry entry) {
    return of(entry).settle();
  }

  /** Waits for the jobs that a statement has changed, and tells of one that could not follow. */
  public Optional<SluiceException> settle() {
    List<SluiceException> failures = new ArrayList<>();
    // The job of a query that was replaced ends before that of its successor begins.
    for (ClusterQuery query : queries.values().stream().filter(ClusterQuery::isChanged).toList()) {
      query
          .settle()
          .map(
              failure ->
                  new SluiceException(
                      failure.code(),
                      "The statement has taken effect, but the job of the query '%s' %s: %s"
                          .formatted(
                              query.name(),
                              query.isDropped()
                                  ? "is not cancelled yet, which the gateway keeps trying"
                                  : "has not followed it yet; see sys.queries",
                              failure.getMessage()),
                      failure))
          .ifPresent(failures::add);
    }
    return failures.stream().findFirst();
  }

  /** Why the job of this query, if it has one, does not run yet. */
  public List<String> startWarnings(String query) {
    return list().stream()
        .filter(
            status ->
                status.id().equalsIgnoreCase(query) && status.state() == QueryStatus.State.WAITING)
        .map(QueryStatus::problem)
        .filter(Objects::nonNull)
        .toList();
  }

  public List<QueryStatus> list() {
    return queries.values().stream().flatMap(query -> query.status().stream()).toList();
  }

  private void restore(long id, Optional<byte[]> data, Catalog catalog) {
    String name =
        catalog.entries().stream()
            .filter(entry -> entry.id() == id)
            .map(entry -> entry.name().name())
            .findFirst()
            .orElse("");
    JobRecord record =
        data.map(JobRecord::decode)
            .orElseGet(
                () ->
                    JobRecord.first(name, Map.of())
                        .failed(
                            "What was stored of its job is damaged. Cancel the job in Flink, and"
                                + " drop the query or restore the data directory from a backup"));
    queries.put(id, new ClusterQuery(id, record.query(), record, clusters, table, errors));
  }

  private void follow(Catalog catalog, boolean byStatement) {
    Set<Long> ids = catalog.ids();
    queries.forEach(
        (id, query) -> {
          if (!ids.contains(id)) {
            query.drop();
          }
        });
    for (CatalogEntry entry : catalog.list(ObjectKind.QUERY)) {
      if (entry.runsOnCluster()) {
        ClusterQuery query =
            queries.containsKey(entry.id())
                ? of(entry)
                : new ClusterQuery(entry.id(), entry.name().name(), null, clusters, table, errors);
        query.define(entry, catalog, byStatement);
        queries.put(entry.id(), query);
      }
    }
  }

  private void poll() {
    queries.values().removeIf(ClusterQuery::isErased);
    queries.values().forEach(query -> workers.block(query::poll));
  }

  private ClusterQuery of(CatalogEntry entry) {
    return requireNonNull(queries.get(entry.id()));
  }
}
