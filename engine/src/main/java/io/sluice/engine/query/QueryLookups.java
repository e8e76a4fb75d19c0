package io.sluice.engine.query;

import io.sluice.connectors.binding.TableBinding;
import io.sluice.connectors.support.Backoff;
import io.sluice.connectors.table.lookup.Lookup;
import io.sluice.connectors.table.lookup.Matches;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.scheduler.Workers;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The lookup tables of one query. A fetch runs on another thread and is tried until it succeeds,
 * while the query is suspended; its answer then waits here for the query's task.
 */
final class QueryLookups {

  /** Up to this, waiting for a table is plain back-pressure on the query's sources. */
  private static final long USUAL_FETCH_MILLIS = 200;

  private volatile Catalog catalog;
  private final Workers workers;
  private final long patience;
  private final Runnable wake;
  private final Runnable cachesChanged;
  private final Consumer<String> warnings;
  private final List<Opened> opened = new CopyOnWriteArrayList<>();
  private final Set<Fetch> pending = ConcurrentHashMap.newKeySet();
  private final Queue<Runnable> answers = new ConcurrentLinkedQueue<>();
  private volatile @Nullable SluiceException doom;
  private volatile boolean closed;
  private volatile long loadedBytes;
  private volatile @Nullable String problem;

  QueryLookups(
      Catalog catalog,
      Workers workers,
      long patience,
      Runnable wake,
      Consumer<String> warnings,
      Runnable cachesChanged) {
    this.cachesChanged = cachesChanged;
    this.catalog = catalog;
    this.workers = workers;
    this.patience = patience;
    this.wake = wake;
    this.warnings = warnings;
  }

  LookupTable open(String name, List<Integer> keyColumns) {
    Opened table = new Opened(name, keyColumns);
    opened.add(table);
    return table;
  }

  /**
   * Goes on with the tables as another catalog defines them, also in a fetch that is being tried
   * again.
   */
  void reopen(Catalog newCatalog) {
    catalog = newCatalog;
    opened.forEach(Opened::follow);
  }

  /** Whether a table has been unreachable, or silent for longer than the patience. */
  boolean areStuck() {
    return pending.stream().anyMatch(fetch -> fetch.stuck);
  }

  @Nullable String problem() {
    return problem;
  }

  boolean areWaiting() {
    return !pending.isEmpty();
  }

  boolean areSlow() {
    return pending.stream().anyMatch(fetch -> fetch.slow);
  }

  /** The work that a finished fetch has left for the query's task. */
  @Nullable Runnable nextAnswer() {
    SluiceException error = doom;
    if (error != null && areSlow() && answers.isEmpty()) {
      throw error;
    }
    return answers.poll();
  }

  /** The query is to fail, which must not wait for a table that may never answer. */
  void giveUp(SluiceException error) {
    doom = error;
    wake.run();
  }

  /** As of the last fetch. */
  long loadedBytes() {
    return loadedBytes;
  }

  long cachedBytes() {
    return opened.stream().mapToLong(table -> table.lookup.cachedBytes()).sum();
  }

  void dropCaches() {
    opened.forEach(table -> table.lookup.dropCache());
  }

  void close() {
    closed = true;
    opened.forEach(table -> table.lookup.close());
  }

  private final class Opened implements LookupTable {
    private final String name;
    private final List<Integer> keyColumns;
    private TableBinding binding;
    private volatile Lookup lookup;

    Opened(String name, List<Integer> keyColumns) {
      this.name = name;
      this.keyColumns = keyColumns;
      this.binding = definition();
      this.lookup = openLookup();
    }

    @Override
    public @Nullable Answer probe(List<@Nullable Object> key) {
      Matches cached = lookup.probe(key);
      return cached == null ? null : cached.answer();
    }

    @Override
    public void fetch(List<List<@Nullable Object>> keys, Consumer<List<Answer>> then) {
      new Fetch(this, keys, then).start();
    }

    void follow() {
      if (!binding.equals(definition())) {
        Lookup old = lookup;
        binding = definition();
        lookup = openLookup();
        old.close();
      }
    }

    private TableBinding definition() {
      return (TableBinding) catalog.require(ObjectName.stream(name)).definition();
    }

    private Lookup openLookup() {
      return binding.open(
          keyColumns, warning -> warnings.accept("In the table " + name + ": " + warning));
    }
  }

  private final class Fetch {
    private final String table;
    private final Opened source;
    private volatile boolean stuck;
    private final List<List<@Nullable Object>> keys;
    private final Consumer<List<LookupTable.Answer>> then;
    private final List<Future<?>> alarms = new CopyOnWriteArrayList<>();
    private final Backoff pauses = new Backoff();
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile boolean slow;

    Fetch(
        Opened source, List<List<@Nullable Object>> keys, Consumer<List<LookupTable.Answer>> then) {
      this.table = source.name;
      this.source = source;
      this.keys = keys;
      this.then = then;
    }

    void start() {
      pending.add(this);

      alarms.add(
          workers.after(
              USUAL_FETCH_MILLIS,
              () -> {
                slow = true;
                wake.run();
              }));
      alarms.add(
          workers.after(
              patience, () -> warn("has not answered for " + Units.DURATION.format(patience))));
      workers.callOutside(this::attempt);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A retry ends by itself once the query has.
    private void attempt() {
      if (closed) {
        return;
      }
      Lookup lookup = source.lookup;
      try {
        List<LookupTable.Answer> fetched =
            lookup.fetch(keys).stream().map(Matches::answer).toList();
        if (warned.getAndSet(true)) {
          warnings.accept("The table " + table + " answers again");
        }
        loadedBytes = opened.stream().mapToLong(each -> each.lookup.loadedBytes()).sum();
        cachesChanged.run();
        finish(() -> then.accept(fetched));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (RuntimeException | Error e) {
        if (!lookup.equals(source.lookup)) {
          pauses.reset();
          workers.callOutside(this::attempt);
        } else if (e instanceof SluiceException known
            && known.code() == ErrorCode.SOURCE_UNAVAILABLE) {
          warn("cannot be reached, and is tried again (" + known.getMessage() + ")");
          workers.after(pauses.nextMillis(), () -> workers.callOutside(this::attempt));
        } else {
          finish(
              () -> {
                throw e;
              });
        }
      }
    }

    private void warn(String trouble) {
      if (!warned.getAndSet(true)) {
        String message = "The query is waiting: the table " + table + " " + trouble;
        problem = message;
        stuck = true;
        warnings.accept(message);
      }
    }

    private void finish(Runnable outcome) {
      alarms.forEach(alarm -> alarm.cancel(false));
      answers.add(
          () -> {
            pending.remove(this);
            outcome.run();
          });
      wake.run();
    }
  }
}
