package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.circuit.RowDifference;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Sequence;
import io.sluice.engine.log.EventLog;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.log.LogWriter;
import io.sluice.engine.query.RunningQuery;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.engine.scheduler.Workers;
import io.sluice.planner.catalog.ResultTime;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The output of a view: the log of its changes, with one entry for each entry of its inputs that
 * caused any or moved its time. While views or standing queries read it, it has a journal, which is
 * written behind.
 *
 * <p>After a restart the view works through entries again whose changes the journal has. It may
 * then give other rows, as a lookup table or the time may have changed, so the difference is added
 * to the log as a correction. Its own lock keeps a change of journal out of an append.
 */
final class ChangeLog implements DurableOutput, LogWriter {
  private static final long FLUSHED_BYTES = 1 << 20;
  private static final long CROWDED_BYTES = 4 << 20;
  private static final long RETRY_MILLIS = 1000;

  private final DurableQuery view;

  private final Workers workers;
  private final Sequence sequence;
  private final EventLog log;
  private final SerialTask writer;
  private final Queue<Runnable> actions = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean catchingUp = new AtomicBoolean();
  private final List<Batch> unsealed = new ArrayList<>();
  private final NavigableSet<Long> wantedCtis = new ConcurrentSkipListSet<>();
  private final ResultTime time;
  private List<Field> fields;
  private List<ScanColumn> columns;
  private volatile boolean durablesNeedTime;
  private long givenCti = TimeGate.NO_CTI;
  private long lastSealed;
  private boolean givenSilent;
  private final AtomicBoolean repeatsSilence = new AtomicBoolean();
  private long lastCompleted;
  private long storedTime = Long.MIN_VALUE;
  private volatile long unsealedBytes;
  private volatile @Nullable Trouble trouble;
  private volatile @Nullable SluiceException closed;

  /** From the rows that the journal leads to, to those that the view has; null once corrected. */
  private @Nullable RowDifference difference;

  /** The entries of the journal that are not yet in the difference. */
  private PeekingIterator<Entry> logged =
      Iterators.peekingIterator(Collections.<Entry>emptyIterator());

  ChangeLog(DurableQuery view, StreamSchema schema, Workers workers, Sequence sequence) {
    this.view = view;
    this.fields = schema.columns();
    this.columns = ScanColumn.all(schema);
    this.time = requireNonNull(schema.view()).time();
    this.workers = workers;
    this.sequence = sequence;
    this.log = EventLog.ofView(sequence, this);
    this.writer = workers.serialBlocking(this::write);
  }

  /** Called between two entries. Its columns get other names only while no journal has them. */
  synchronized void rename(StreamSchema schema) {
    fields = schema.columns();
    columns = ScanColumn.all(schema);
  }

  Optional<Journal> journal() {
    return log.journal();
  }

  /** Called between two entries. */
  synchronized void keepIn(Journal journal) {
    log.keepIn(journal);
  }

  /** Goes on in a journal, before the view begins from a checkpoint with this position in it. */
  synchronized void resume(Hold checkpoint) {
    Journal journal = checkpoint.journal();
    long after = checkpoint.position().after();
    // A journal that is damaged must throw now, while it can still be begun anew.
    journal.entriesAfter(after).forEach(entry -> storedTime = entry.time());
    logged = Iterators.peekingIterator(journal.entriesAfter(after).iterator());
    difference = new RowDifference(fields);
    lastSealed = journal.head().end().after();
    givenSilent = journal.head().silent();
    log.keepIn(journal);
  }

  synchronized void dropJournal() {
    difference = null;
    log.dropJournal(new SluiceException(ErrorCode.STREAM_DROPPED, "The query was dropped"));
  }

  /** As {@link EventLog#follow}. */
  LogCursor follow(RunningQuery reader, Pipeline.Input input, @Nullable Hold from) {
    LogCursor cursor = log.follow(reader, reader.readerOf(input), from);
    SluiceException reason = closed;
    if (reason != null) {
      reader.fail(reason);
    }
    return cursor;
  }

  boolean isRead() {
    return log.journal().isPresent() || !log.cursors().isEmpty();
  }

  /**
   * Says whether a view or a standing query uses the view's time, before any of them is started.
   */
  void setDurablesNeedTime(boolean need) {
    durablesNeedTime = need;
  }

  /** Whether a reader needs entries that have only a time or an end. */
  boolean passesTimeOn() {
    return !time.columns().isEmpty()
        && (durablesNeedTime
            || log.cursors().stream()
                .anyMatch(cursor -> !cursor.scan().input().scan().stream().isRelation()));
  }

  long wantedCti() {
    return Objects.requireNonNullElse(wantedCtis.ceiling(Long.MIN_VALUE), Operator.NO_DEADLINE);
  }

  /**
   * The view asks its own inputs in turn, since the wall clock moves a stream's time only on
   * demand.
   */
  @Override
  public void wakeAt(long cti) {
    if (!time.columns().isEmpty() && wantedCtis.add(cti)) {
      view.wake();
    }
  }

  /** A view is silent while all its inputs are. */
  @Override
  public void repeatSilence() {
    repeatsSilence.set(true);
    view.query().cursors().forEach(cursor -> cursor.writer().repeatSilence());
  }

  @Override
  public void rows(Batch batch) {
    if (isRead()) {
      unsealed.add(batch);
      unsealedBytes = unsealedBytes + Long.BYTES + batch.estimateBytes();
    }
  }

  @Override
  public synchronized void seal(long entry) {
    Journal journal = log.journal().orElse(null);
    if (difference != null) {
      recover(entry, difference, requireNonNull(journal));
    }
    Circuit circuit = view.query().circuit();
    boolean ends = circuit.takeEnd();
    Batch changes = unsealed.isEmpty() ? null : Batch.concat(unsealed, fields);
    unsealed.clear();
    unsealedBytes = 0;
    boolean hasRows = changes != null && changes.size() > 0;
    boolean mayTellTime = entry > lastSealed && passesTimeOn();
    lastSealed = Math.max(lastSealed, entry);
    if (!hasRows && !mayTellTime) {
      return;
    }
    long cti = circuit.time();
    boolean isWanted = wantedCti() <= cti;
    boolean silent = mayTellTime ? circuit.isSilent() : givenSilent;
    boolean wasSilent = givenSilent && !(mayTellTime && repeatsSilence.getAndSet(false) && silent);
    if (changes != null && hasRows) {
      log.append(
          entry,
          arrivalOf(changes, cti, ends && mayTellTime).telling(silent, wasSilent),
          changes.rows().estimateBytes());
    } else if (ends || isWanted || silent != wasSilent || time.differs(cti, givenCti)) {
      log.append(
          entry, Arrival.ofCti(workers.clock().millis(), cti, ends).telling(silent, wasSilent), 0);
    } else {
      return;
    }
    givenSilent = silent && !ends;
    givenCti = ends ? TimeGate.NO_CTI : cti;
    if (isWanted) {
      wantedCtis.headSet(cti, true).clear();
    }
    if (journal != null && journal.unflushedBytes() > FLUSHED_BYTES && trouble == null) {
      writer.wake();
    }
  }

  /**
   * Compares the view with its journal entry by entry, so that only what differs is in the heap.
   */
  private void recover(long entry, RowDifference rest, Journal journal) {
    List<Batch> own = List.copyOf(unsealed);
    unsealed.clear();
    while (logged.hasNext() && requireNonNull(logged.peek()).number() <= entry) {
      Entry next = requireNonNull(logged.next());
      Optional.ofNullable(next.arrival().batch()).ifPresent(rest::subtract);
      if (next.number() < entry && view.query().circuit().hasExpiredRows()) {
        // It was an entry of the view's own, for rows that had expired.
        view.query().circuit().settle();
        unsealed.forEach(rest::add);
        unsealed.clear();
      }
    }
    if (entry <= journal.head().end().after()) {
      own.forEach(rest::add);
    } else {
      List<Batch> later = view.query().circuit().restoreStamps(rest, own);
      rest.toUpdate().ifPresent(unsealed::add);
      unsealed.addAll(later);
      difference = null;
      view.wake();
    }
  }

  /** Readers with a journal do not keep a view from a cut, for which they may wait themselves. */
  @Override
  public boolean isCrowded() {
    return !(view.isAwaited() ? log.hasRoomInFlight() : log.hasRoom())
        || log.journal().filter(kept -> kept.unflushedBytes() > CROWDED_BYTES).isPresent();
  }

  Arrival arrivalOf(Batch changes, long cti, boolean ends) {
    return new Arrival(
        workers.clock().millis(), columns, changes, List.of(), List.of(), cti, ends, null);
  }

  EventLog log() {
    return log;
  }

  /** Holds the end of its journal, if it has one. */
  Optional<Hold> holdEnd() {
    return log.journal().map(journal -> journal.holdLast(0));
  }

  /** When the last of the changes that were stored before a restart was given. */
  synchronized long storedTime() {
    return storedTime;
  }

  /** No later entry may have this number or a lower one. */
  synchronized long lastNumber() {
    return Math.max(lastSealed, lastCompleted);
  }

  /** Whether the view has yet to come to changes that were stored before a restart. */
  synchronized boolean isRecovering() {
    return difference != null;
  }

  @Override
  public void afterRows(Runnable action) {
    actions.add(action);
    writer.wake();
  }

  /** What the view loses, the views and standing queries that read it lose too. */
  @Override
  public void lost(Problem problem) {
    log.cursors().stream()
        .filter(LogCursor::holds)
        .map(LogCursor::reader)
        .distinct()
        .forEach(reader -> reader.notice(problem));
  }

  @Override
  public long heldBytes() {
    return unsealedBytes;
  }

  @Override
  public void dropHeld() {
    unsealed.clear();
  }

  @Override
  public long unwritten() {
    return unsealedBytes == 0 ? 0 : 1;
  }

  @Override
  public Optional<Trouble> trouble() {
    return Optional.ofNullable(trouble);
  }

  @Override
  public void close(SluiceException reason) {
    closed = reason;
    log.readers().forEach(reader -> reader.fail(reason));
  }

  @Override
  public void resume() {
    view.wake();
    view.query().cursors().forEach(LogCursor::offerRoom);
  }

  @Override
  public boolean isStalled() {
    return view.query().isStalled();
  }

  @Override
  public void catchUp() {
    if (!catchingUp.getAndSet(true)) {
      long cut = sequence.last();
      var unused =
          view.at(
              cut,
              () -> {
                catchingUp.set(false);
                lastCompleted = Math.max(lastCompleted, cut);
                log.completeThrough(cut);
                return true;
              });
    }
  }

  @Override
  public long backlog() {
    return view.query().backlog();
  }

  private boolean write() {
    try {
      log.journal().ifPresent(Journal::flush);
      trouble = null;
    } catch (SluiceException e) {
      trouble = new Trouble("Its changes cannot be stored: " + e.getMessage(), true);
      if (closed == null) {
        var unused = workers.after(RETRY_MILLIS, writer::wake);
      }
    }
    view.wake();
    for (Runnable action; (action = actions.poll()) != null; ) {
      action.run();
    }
    return false;
  }
}
