package io.sluice.engine.query;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.api.Role;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.memory.MemoryBudget;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.storage.Storage;
import io.sluice.storage.table.TableStore;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** An engine's running queries, and the limits on them. */
public final class Queries implements AutoCloseable {
  private final Settings settings;
  private final Workers workers;
  private final Ingest ingest;
  private final long maxStateBytes;
  final long maxWindowsPerEvent;
  final long maxPartialMatches;
  private final AtomicLong lastId = new AtomicLong();
  private final Set<OpenQuery> running = new LinkedHashSet<>();

  /** Those that are listed while they are being planned, or have yet to unwind. */
  private final Set<OpenQuery> uncounted = new HashSet<>();

  private final MemoryBudget memory;
  private final SerialTask evictor;
  private final TableStore tables;
  private boolean closed;

  public Queries(Settings settings, Workers workers, Ingest ingest) {
    this.settings = settings;
    this.workers = workers;
    this.ingest = ingest;
    this.memory = new MemoryBudget(settings);
    this.evictor =
        workers.serialBlocking(
            () -> {
              memory.makeRoom();
              return false;
            });
    this.maxStateBytes = settings.number(Setting.MAX_QUERY_STATE);
    Storage storage = ingest.journals().storage();
    this.tables =
        new TableStore(
            storage.segments(),
            !storage.isDurable(),
            maxStateBytes,
            settings.number(Setting.MAX_QUERY_MEMORY),
            workers::merge);
    this.maxWindowsPerEvent = settings.number(Setting.MAX_WINDOWS_PER_EVENT);
    this.maxPartialMatches = settings.number(Setting.MAX_PARTIAL_MATCHES);
  }

  /**
   * Starts a query, and returns once no later event can be missed.
   *
   * @param catalog gives the catalog as it is now, which may have changed since planning
   */
  public QueryHandle start(
      QueryRequest request, ResultSink sink, Supplier<Catalog> catalog, Views views) {
    RunningQuery query = create(request, sink, QuerySupervisor.NONE);
    try {
      for (ObjectName stream : request.lineage()) {
        if (catalog
            .get()
            .find(stream)
            .filter(entry -> entry.id() == request.catalog().require(stream).id())
            .isEmpty()) {
          throw gone(request.catalog().require(stream).name(), catalog.get());
        }
      }
      ClientInputs.connect(query, ingest, views);
      return query;
    } catch (RuntimeException e) {
      query.close();
      throw e;
    }
  }

  /** An open query that has yet to be connected to its inputs, and begun. */
  public RunningQuery create(QueryRequest request, ResultSink sink, QuerySupervisor supervisor) {
    RunningQuery query = new RunningQuery(request, sink, supervisor, this);
    try {
      register(query);
      return query;
    } catch (RuntimeException e) {
      query.close();
      throw e;
    }
  }

  /** A number, which no standing query's name can be mistaken for. */
  public String newId() {
    return String.valueOf(lastId.incrementAndGet());
  }

  /** Those of clients. */
  public List<QueryStatus> list() {
    return snapshot().stream()
        .map(OpenQuery::status)
        .filter(query -> query.user() != null)
        .toList();
  }

  /** The answer to a CANCEL QUERY of a view or a standing query. */
  public static SluiceException notAClients(String id, Caller caller) {
    caller.require(Role.ADMIN, "stop a view or a standing query");
    return new SluiceException(
        ErrorCode.INVALID_QUERY,
        "CANCEL QUERY stops a client's query, and '"
            + id
            + "' has no client; stop it with PAUSE QUERY or DROP");
  }

  /** Stops a client's query, whose reader is told who did it. */
  public void cancel(String id, Caller caller) {
    OpenQuery query =
        snapshot().stream()
            .filter(each -> each.status().id().equalsIgnoreCase(id))
            .findFirst()
            .orElseThrow(
                () ->
                    new SluiceException(
                        ErrorCode.OBJECT_NOT_FOUND,
                        "No open query has the id '" + id + "'; SHOW QUERIES lists them"));
    if (query.status().user() == null) {
      throw notAClients(id, caller);
    }
    if (!caller.name().equals(query.status().user())) {
      caller.require(Role.ADMIN, "cancel the query of another user");
    }
    query.failNow(
        new SluiceException(
            ErrorCode.QUERY_CANCELLED,
            "The query was cancelled by " + caller.name() + " with CANCEL QUERY"));
    query.unwound().join();
  }

  /** Ends the queries on a stream that was dropped or replaced, after the rows they have so far. */
  public void failReadersOf(ObjectName stream, Catalog now) {
    snapshot().stream()
        .filter(RunningQuery.class::isInstance)
        .map(RunningQuery.class::cast)
        .filter(query -> query.request().lineage().contains(stream))
        .forEach(query -> query.fail(gone(stream, now)));
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    snapshot().forEach(query -> query.failNow(stopping()));
    tables.close();
  }

  /** How much a new query could hold before any is evicted. */
  public long room() {
    return memory.room();
  }

  public TableStore tables() {
    return tables;
  }

  public Workers workers() {
    return workers;
  }

  Ingest ingest() {
    return ingest;
  }

  long stallWarningMillis() {
    return settings.number(Setting.STALL_WARNING);
  }

  /** Throws if one query may not hold so much. */
  void checkState(long bytes) {
    if (bytes > maxStateBytes) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The query's state has outgrown "
              + settings.describe(Setting.MAX_QUERY_STATE)
              + "; use shorter windows, fewer keys or the hint STATE_TTL");
    }
  }

  public MemoryBudget memory() {
    return memory;
  }

  /** Has another thread evict what is over the limit for all, so the caller may hold a lock. */
  void makeRoomSoon() {
    if (memory.room() < 0) {
      evictor.wake();
    }
  }

  /** A stopped query no longer counts as open, and is listed until it is removed. */
  synchronized void stopped(OpenQuery query) {
    if (running.contains(query)) {
      uncounted.add(query);
    }
  }

  synchronized void remove(OpenQuery query) {
    running.remove(query);
    uncounted.remove(query);
  }

  /** Lists a statement that is being planned, until it is removed. It does not count as open. */
  public synchronized void listPlanning(OpenQuery statement) {
    running.add(statement);
    uncounted.add(statement);
  }

  /** Counts a query as open until it is removed, or refuses it if too many are. */
  public synchronized void register(OpenQuery query) {
    if (closed) {
      throw stopping();
    }
    if (running.size() - uncounted.size() >= settings.number(Setting.MAX_OPEN_QUERIES)) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          settings.describe(Setting.MAX_OPEN_QUERIES)
              + " queries are open already; close some result sets");
    }
    running.add(query);
    query.sink.countIn(query.memory.account());
  }

  private synchronized List<OpenQuery> snapshot() {
    return List.copyOf(running);
  }

  /** The error for the readers of an object that is no longer the one in the catalog. */
  public static SluiceException gone(ObjectName stream, Catalog now) {
    return new SluiceException(
        ErrorCode.STREAM_DROPPED,
        "The " + stream + " was " + (now.find(stream).isPresent() ? "replaced" : "dropped"));
  }

  private static SluiceException stopping() {
    return new SluiceException(ErrorCode.CONNECTION_LOST, "The engine is stopping");
  }
}
