package io.sluice.engine.query;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Sequence;
import io.sluice.engine.log.LogCursor;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What a query has yet to do, and which of that comes next: the answers of its lookup tables, its
 * alarms, the rows that its views had when it began, and the entries of its logs.
 */
final class QueryScheduler {
  /** The query's operators. Called on its task. */
  interface Worker {
    /** Called for each log that has an entry, before the entry is processed in any. */
    void hear(LogCursor from, Arrival arrival);

    /** Whether an input follows the others. */
    boolean isSilent(LogCursor input);

    void process(LogCursor from, @Nullable Batch batch, long cti);

    void finish(LogCursor from);

    /** Whether its tables in storage must catch up before it takes more. */
    boolean isCrowded();

    /** Called when a lookup table's answer has been taken. */
    void afterWork();

    /** Called when it has caught up with its logs. */
    void idle();
  }

  /** When a query waits for its reader. Otherwise a reader that falls behind is failed. */
  enum Patience {
    /** It reads only files and subscriptions, which can wait for ever. */
    ALWAYS,
    /** While it replays history or takes the rows that a view had. */
    FOR_THE_PAST,
    /** It has no client, and its journals keep what it has not read. */
    FOR_ITS_OUTPUT
  }

  private record FirstRows(LogCursor cursor, ViewRows rows, Iterator<ViewRows.Step> steps) {}

  private record Failure(SluiceException error, long after) {}

  private final ResultSink sink;
  private final QuerySupervisor supervisor;
  private final QueryLookups lookups;
  private final Sequence sequence;
  private final Patience patience;
  private final Worker worker;
  private final Runnable wake;
  private final QueryInputs inputs;
  private final Queue<Runnable> actions = new ConcurrentLinkedQueue<>();
  private final Queue<FirstRows> firstRows = new ConcurrentLinkedQueue<>();

  /** Those of the tables of temporal joins, which come before any row that could meet them. */
  private final Queue<FirstRows> tableRows = new ConcurrentLinkedQueue<>();

  private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
  private boolean begun;
  private @Nullable Runnable start;
  private volatile boolean stalled;
  private volatile boolean waitsForClient;
  private volatile boolean closed;

  QueryScheduler(
      ResultSink sink,
      QuerySupervisor supervisor,
      QueryLookups lookups,
      Sequence sequence,
      Patience patience,
      Worker worker,
      Runnable wake) {
    this.sink = sink;
    this.supervisor = supervisor;
    this.lookups = lookups;
    this.sequence = sequence;
    this.patience = patience;
    this.worker = worker;
    this.wake = wake;
    this.inputs = new QueryInputs(sequence, patience != Patience.FOR_ITS_OUTPUT);
  }

  QueryInputs inputs() {
    return inputs;
  }

  /** Scans of one stream come together, so that none passes an entry before the others. */
  void attach(List<LogCursor> cursors) {
    inputs.cursors().addAll(cursors);
    if (closed) {
      close();
    }
    wake.run();
  }

  /** The first rows are worked before any entry of the cursor, and then closed. */
  void attach(LogCursor cursor, ViewRows first, boolean oneUpdate) {
    (QueryInputs.isOfTable(cursor) ? tableRows : firstRows)
        .add(new FirstRows(cursor, first, first.steps(cursor.scan().input().scan(), oneUpdate)));
    attach(List.of(cursor));
  }

  /**
   * No log is read before this work is done. Between its two parts the tables of temporal joins,
   * which must be attached, get their first rows.
   */
  void begin(Runnable beforeTables, Runnable afterTables) {
    add(
        () -> {
          begun = true;
          beforeTables.run();
          if (tableRows.isEmpty()) {
            afterTables.run();
          } else {
            start = afterTables;
          }
        });
  }

  /** Holds no writer back during a wait, which must be over before it begins. */
  void stalledDuring(Runnable wait) {
    setStalled(true);
    try {
      wait.run();
    } finally {
      setStalled(false);
    }
  }

  void add(Runnable work) {
    actions.add(work);
    wake.run();
  }

  /** Makes the query throw once it has worked through the entries so far, or cannot. */
  void failAfterEvents(SluiceException error) {
    failure.compareAndSet(null, new Failure(error, sequence.last()));
    wake.run();
  }

  long backlog() {
    return inputs.backlog()
        + firstRows.size()
        + tableRows.size()
        + (lookups.areWaiting() ? 1 : 0)
        + supervisor.unwritten();
  }

  /** Whether its sources need not wait for it for ever. */
  boolean canFallBehind() {
    return patience != Patience.ALWAYS;
  }

  boolean isStalled() {
    return stalled;
  }

  boolean waitsForClient() {
    return waitsForClient;
  }

  void close() {
    closed = true;
    inputs.cursors().forEach(LogCursor::close);
    firstRows.forEach(first -> first.rows.close());
    tableRows.forEach(first -> first.rows.close());
  }

  /** Does the next thing, and says whether there was any. */
  boolean workOnce() {
    if (lookups.areWaiting()) {
      Runnable answer = lookups.nextAnswer();
      setStalled(answer == null && lookups.areSlow() && patience != Patience.ALWAYS);
      if (answer != null) {
        answer.run();
        worker.afterWork();
      }
      return answer != null;
    }
    Runnable action = actions.poll();
    if (action != null) {
      action.run();
      return true;
    }
    if (!begun) {
      return false;
    }
    if (start != null && tableRows.isEmpty()) {
      Runnable rest = start;
      start = null;
      rest.run();
      return true;
    }
    Failure due = failure.get();
    long next = inputs.look();
    // Only now, as a cursor is attached after its first rows.
    FirstRows first = tableRows.isEmpty() ? firstRows.peek() : tableRows.peek();
    boolean worked = first == null ? workLogs(next, due) : workFirstRows(first);
    if (due != null && (stalled || (first == null && next > due.after))) {
      throw due.error;
    }
    return worked;
  }

  private boolean workFirstRows(FirstRows first) {
    if (!first.steps.hasNext()) {
      (QueryInputs.isOfTable(first.cursor) ? tableRows : firstRows).remove().rows.close();
      return true;
    }
    setStalled(sink.isCrowded());
    boolean crowded = stalled || worker.isCrowded();
    if (!crowded) {
      supervisor.takesFirstRows();
      ViewRows.Step step = first.steps.next();
      worker.process(first.cursor, step.batch(), step.cti());
      if (step.ends()) {
        inputs.end(first.cursor, worker);
      }
    }
    return !crowded;
  }

  private boolean workLogs(long next, @Nullable Failure due) {
    boolean blocked = inputs.isBlocked(worker);
    supervisor.reached(inputs.worked());
    boolean held =
        supervisor.isPaused()
            || (sink.isCrowded() && (patience != Patience.FOR_THE_PAST || inputs.isReplaying()));
    setStalled(
        (blocked && inputs.cursors().stream().anyMatch(cursor -> cursor.writer().isStalled()))
            || (held
                && (patience == Patience.FOR_THE_PAST
                    || supervisor.isPaused()
                    || supervisor.isWaiting())));
    if (patience == Patience.ALWAYS && waitsForClient != held) {
      waitsForClient = held;
      inputs.cursors().forEach(LogCursor::offerRoom);
    }
    if (blocked || held || worker.isCrowded() || (due != null && next > due.after)) {
      return false;
    }
    if (next == Long.MAX_VALUE) {
      worker.idle();
      return false;
    }
    inputs.work(worker);
    return true;
  }

  /** A query that waits for something outside does not hold its streams back. */
  private void setStalled(boolean isStalled) {
    if (stalled != isStalled) {
      stalled = isStalled;
      inputs.cursors().forEach(LogCursor::excuseLag);
      if (isStalled) {
        supervisor.stalled();
      }
    }
  }
}
