package io.sluice.engine.ingest;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.intake.TimeAssigner;
import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import io.sluice.core.time.Admission;
import io.sluice.core.time.Moment;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.core.time.WallClock;
import io.sluice.core.work.YieldPoint;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Head;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.RecordedGap;
import io.sluice.engine.journal.Sequence;
import io.sluice.engine.journal.Signal;
import io.sluice.engine.log.EventLog;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.log.LogReader;
import io.sluice.engine.log.LogWriter;
import io.sluice.engine.log.ScanReader;
import io.sluice.engine.log.SentRows;
import io.sluice.engine.problem.Allowance;
import io.sluice.engine.problem.FloodGuard;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.engine.scheduler.Workers;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One instance of a stream: it decodes each message once, passes the events through one time gate,
 * and appends them to its log. A shared or journalled stream has one; otherwise each query has its
 * own. No query sees an event before the journal has it, and a call that fails with {@code
 * STORAGE_FAILED} has changed nothing. Its own lock guards all that is not volatile.
 */
final class Feed implements LogWriter {
  private static final long RETRY_MILLIS = 1000;
  private static final long CLOCK_DRIFT_MILLIS = 1000;

  /** What a feed asks of its stream. */
  interface Owner {

    /** The stream's counters. Only one of its instances gets those that are shown. */
    StreamCounts counts();

    void log(Problem problem);

    void closed();
  }

  private final Ingest ingest;
  private final Workers workers;
  private final Owner owner;
  private final FloodGuard errorRows;
  private final Allowance keptPayloads = new Allowance();
  private final FeedAlarm alarm;
  private final CatchUp catchUp = new CatchUp();
  private final SerialTask alarmSetter;
  private final SerialTask rearranger;
  private final AtomicLong wantedCti = new AtomicLong(Long.MAX_VALUE);
  private final Sequence sequence;
  private final EventLog log;
  private volatile BaseStream stream;
  private volatile @Nullable Recording recording;
  private volatile FeedHealth health = FeedHealth.WELL;
  private volatile Runnable onRoom = () -> {};

  private volatile long cti = TimeGate.NO_CTI;
  private volatile long toldUntil = TimeGate.NO_CTI;
  private volatile boolean dependsOnClock = true;
  private volatile boolean caughtUp;

  /** Whether the log has last said that the source is silent, and whether it is to say so again. */
  private volatile boolean silent;

  private volatile boolean repeatsSilence;
  private volatile Optional<String> slowestPartition = Optional.empty();

  /** Stands for the events whose times are being computed, which holds the lock for any time. */
  private volatile @Nullable Object computing;

  /** Null when it must be read from the journal, as after a failed write. */
  private @Nullable TimeAssigner assigner;

  /** Null when it must be made anew, which waits for events: queries often open in a crowd. */
  private @Nullable Layout layout;

  private @Nullable FeedDecoder decoder;
  private boolean closed;

  /** Whether the source has been opened, and whether its messages wait for room or for the disk. */
  private boolean opened;

  private boolean heldBack;

  /**
   * The monotonic time before which a CTI that is far ahead is left as it is, as the clock may be
   * wrong.
   */
  private long resetsFrom;

  private boolean warnedOfStranding;

  /** Whether the source has been away or held back at any time since the last entry. */
  private boolean wasAway;

  /** How far the wall clock was ahead of the monotonic one at the last entry. */
  private long clockOffset;

  /** The wall time of its last event, or else of its creation. */
  private long lastArrival;

  /** The partitions that hold unread messages. */
  private Set<String> behind = Set.of();

  /** The lowest CTI that has been asked for and not brought. */
  private long awaitedCti = Operator.NO_DEADLINE;

  Feed(BaseStream stream, Ingest ingest, Owner owner) {
    this.stream = stream;
    this.ingest = ingest;
    this.workers = ingest.workers();
    this.sequence = ingest.journals().sequence();
    this.log = EventLog.ofStream(sequence, this);
    this.owner = owner;
    this.opened = stream.binding().isMemory();
    this.caughtUp = opened;
    this.resetsFrom = workers.now().monotonic() + WallClock.PROBATION_MILLIS;
    this.clockOffset = workers.now().offset();
    this.lastArrival = workers.now().wall();
    this.errorRows = new FloodGuard(workers, owner::log);
    this.alarm = new FeedAlarm(workers, this::ring);
    this.alarmSetter =
        workers.serialBlocking(
            () -> {
              setAlarm(wantedCti.getAndSet(Long.MAX_VALUE));
              return false;
            });
    this.rearranger =
        workers.serialBlocking(
            () -> {
              rearrangeForReaders();
              return false;
            });
  }

  @Override
  public BaseStream stream() {
    return stream;
  }

  EventLog log() {
    return log;
  }

  FeedHealth health() {
    return health;
  }

  long cti() {
    return cti;
  }

  /** As {@link #cti}, but after a restart it reads the journal for it. */
  long currentCti() {
    if (computing != null) {
      return cti;
    }
    synchronized (this) {
      return assigner().gate().cti();
    }
  }

  /** Whether the source is connected, and has given what gathered while it was not. */
  boolean isCaughtUp() {
    return caughtUp;
  }

  @Override
  public Optional<String> slowestPartition() {
    return slowestPartition;
  }

  /** When its last event arrived, also before a restart; with none, when it began. */
  synchronized Instant lastArrival() {
    long kept = recording == null ? 0 : recording.journal().head().lastArrival();
    return Instant.ofEpochMilli(kept == 0 && !isStored() ? lastArrival : kept);
  }

  /** Where the source is to go on. */
  Map<String, String> offsets() {
    Recording current = recording;
    return current == null ? Map.of() : current.journal().head().offsets();
  }

  /**
   * Lets a query's scans follow the log, all from one point; nothing if the feed has closed.
   *
   * @param from a position in the journal, for a single scan; null for the next event
   */
  synchronized Optional<List<LogCursor>> follow(
      LogReader reader, List<ScanReader> scans, @Nullable Hold from) {
    if (closed || (from != null && !log.journal().equals(Optional.of(from.journal())))) {
      return Optional.empty();
    }
    List<LogCursor> added = scans.stream().map(scan -> log.follow(reader, scan, from)).toList();
    rearrange();
    health.warnings(stream.name()).forEach(reader::warn);
    lookSoon();
    return Optional.of(added);
  }

  @Override
  public void readerLeft() {
    if (computesTimes()) {
      rearranger.wake();
    } else {
      rearrangeForReaders();
    }
  }

  /**
   * Whether its lock may be held for ever, so that nothing which can be stopped may wait for it.
   */
  boolean computesTimes() {
    return !stream.schema().timeFormulas().isEmpty();
  }

  /** Waits for the times that are being computed now, until the caller's work is stopped. */
  void awaitTimes() {
    Object awaited = computing;
    while (awaited != null && awaited.equals(computing)) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
      YieldPoint.current().pass();
    }
  }

  private synchronized void rearrangeForReaders() {
    // A memory stream's rows have all their columns anyway.
    if (!stream.binding().isMemory() || log.cursors().isEmpty()) {
      rearrange();
    }
  }

  /** Begins to keep history, which keeps the feed open; false if it has closed. */
  synchronized boolean record(Journal journal) {
    if (!closed) {
      recording = new Recording(journal);
      log.keepIn(journal);
      wasAway |= journal.head().end().after() > 0;
      rearrange();
      if (journal.head().silent()) {
        // What was sent since has yet to be read, and no other stream's entry may overtake this
        // news.
        silent = true;
        tick();
      }
      lookSoon();
    }
    return !closed;
  }

  /** Fails the queries that read the journal. */
  synchronized void stopRecording(SluiceException reason) {
    recording = null;
    log.dropJournal(reason);
    rearrange();
  }

  /** Moves the journal into storage or out of it, between two entries. */
  synchronized void setStored(boolean stored) {
    Journal journal = requireNonNull(recording).journal();
    TimeGate gate = assigner().gate();
    if (stored) {
      journal.store(gate.snapshot());
    } else {
      journal.unstore();
    }
  }

  /** Goes on under a definition that {@link BaseStream#continues} this one. */
  synchronized void redefine(BaseStream newStream) {
    TimeAssigner old = assigner;
    newStream.binding().inherit(stream.binding());
    stream = newStream;
    if (old != null) {
      assigner = ingest.newTimeAssigner(newStream);
      assigner.gate().restore(old.gate().snapshot());
      tellGate();
    }
    rearrange();
    dependsOnClock = true;
    toldUntil = TimeGate.NO_CTI;
    lookSoon();
    log.readers().forEach(LogReader::wake);
  }

  /** Takes messages out of the list as it goes, and acknowledges them. */
  synchronized void publish(List<Message> messages) {
    while (!messages.isEmpty() && !closed) {
      int count = stream.binding().batchLength(messages);
      for (LogCursor cursor : isStored() ? List.<LogCursor>of() : log.cursors()) {
        count = Math.min(count, cursor.scan().unseen().messagesUntilCheck());
      }
      List<Message> next = messages.subList(0, count);
      decode(List.copyOf(next));
      next.forEach(Message::acknowledge);
      next.clear();
    }
  }

  /** Takes rows of the stream's declared columns. */
  synchronized void publish(SentRows rows, long bytes) {
    enter(layout().events(rows), bytes, () -> {});
  }

  /** Those of such rows that the gate would reject. Changes nothing. */
  synchronized List<RowNotice> check(SentRows rows) {
    return check(layout().events(rows), layout());
  }

  /** The events that the gate would reject, laid out as for no query. Changes nothing. */
  synchronized List<RowNotice> check(Events events, Layout eventLayout) {
    return timing(() -> assigner().check(events, eventLayout.request(), workers.now()));
  }

  /** Notes where a writer has come to, for the next entry of the log. */
  synchronized void note(Map<String, String> offsets) {
    if (recording != null) {
      recording.note(offsets);
    }
  }

  /** As {@link #note}, but they are stored at once. */
  synchronized void store(Map<String, String> offsets) {
    if (recording != null) {
      recording.store(offsets);
    }
  }

  synchronized void reject(String reason, Message message) {
    report(Problem.rejected(stream.name(), reason, message));
  }

  /** Stores a gap after the events so far, and tells the readers and {@code sys.errors}. */
  synchronized void addGap(Gap gap) {
    if (closed) {
      return;
    }
    Head head = recording == null ? null : recording.journal().head();

    long to = gap.to().toEpochMilli();
    long from = Math.min(to, gap.from().orElseGet(this::lastArrival).toEpochMilli());
    // Events with a time of their own would have followed the CTI, whatever the wall clock says.
    long reached = stream.time().eventTime() ? assigner().gate().cti() : from;
    RecordedGap recorded =
        new RecordedGap(
            from,
            to,
            Math.min(from, reached),
            Math.max(to, reached),
            head == null ? 0 : head.end().event(),
            gap.cause());
    if (recording != null) {
      recording.journal().addGap(recorded);
    }
    Problem problem = recorded.toProblem(stream.name());
    interruptDecoder();
    owner.counts().countGap(recorded);
    owner.log(problem);
    log.readers().forEach(reader -> reader.warn(problem.toWarning()));
    FeedHealth.log(problem.toWarning());
  }

  synchronized void setPartitions(Map<String, String> offsets) {
    assigner().gate().setPartitions(offsets.keySet());
    note(offsets);
    moveTo(assigner().gate().cti());
  }

  synchronized void advance(long newCti) {
    assigner().gate().tick(workers.now());
    moveTo(assigner().gate().advance(newCti));
  }

  /** Ends its queries. A feed that keeps history goes on afresh. */
  synchronized void end() {
    errorRows.flush();
    beginAfresh(Signal.END);
    log.cursors().stream().filter(cursor -> !cursor.holds()).forEach(log::remove);
    rearrange();
    lookSoon();
  }

  /** Fails its queries, and closes. */
  synchronized void fail(SluiceException error) {
    log.readers().forEach(reader -> reader.fail(error));
    log.cursors().forEach(log::remove);
    recording = null;
    close();
  }

  /**
   * Tells the readers that the source has lost its connection, and why; or, for null, has it back.
   */
  synchronized void setOutage(@Nullable String outage) {
    if (outage != null) {
      interruptDecoder();
      behind = Set.of();
    } else if (health.outage() != null) {
      expectBacklog();
    }
    setHealth(new FeedHealth(outage, health.storage()));
    sourceChanged();
  }

  /** Idle time counts from here at the earliest. */
  synchronized void sourceOpened() {
    opened = true;
    interruptDecoder();
    if (isStored() && requireNonNull(recording).journal().head().end().event() > 0) {
      expectBacklog();
    }
    sourceChanged();
  }

  synchronized void setHeldBack(boolean held) {
    heldBack = held;
    catchUp.waited(workers.now());
    sourceChanged();
  }

  /** Names the partitions that hold unread messages. */
  synchronized void setBehind(Set<String> partitions) {
    behind = partitions;
    catchUp.setBehind(partitions);
    sourceChanged();
  }

  @Override
  public void repeatSilence() {
    if (silent) {
      repeatsSilence = true;
      alarmSetter.wake();
    }
  }

  @Override
  public void wakeAt(long wanted) {
    if (!dependsOnClock || wanted <= toldUntil) {
      return;
    }
    if (!isStored() && !computesTimes()) {
      setAlarm(wanted);
    } else if (wantedCti.getAndAccumulate(wanted, Math::min) > wanted) {
      // The lock may be held for the disk or a computed time, which a query must not wait for.
      alarmSetter.wake();
    }
  }

  /** Sets what to do when a reader that had no room has some again. */
  void onRoom(Runnable action) {
    onRoom = action;
  }

  @Override
  public void resume() {
    onRoom.run();
  }

  private boolean isStored() {
    Recording current = recording;
    return current != null && current.journal().isStored();
  }

  private TimeAssigner assigner() {
    if (assigner == null) {
      TimeAssigner made = ingest.newTimeAssigner(stream);
      if (recording != null) {
        recording.restore(made, stream);
      }
      assigner = made;
      tellGate();
      cti = made.gate().cti();
    }
    return assigner;
  }

  /** Tells the gate how the source stands. */
  private void tellGate() {
    caughtUp = opened && health.outage() == null && !catchUp.isActive();
    wasAway |= opened && isAway();
    if (assigner != null) {
      Moment now = workers.now();
      assigner.gate().setBehind(behind, now);
      assigner.gate().setConnected(!isAway(), now);
    }
  }

  private boolean isAway() {
    return !caughtUp || heldBack;
  }

  /** Processing time goes on through an outage, so the streams derived from it must be told. */
  private Signal interruption(Moment now) {
    // The clocks part when the gateway is suspended, or the wall clock steps.
    boolean stoodStill = Math.abs(now.offset() - clockOffset) > CLOCK_DRIFT_MILLIS;
    if (stream.time().eventTime() || !(wasAway || isAway() || stoodStill)) {
      return Signal.NONE;
    }
    return isAway() && !silent ? Signal.AWAY : Signal.INTERRUPTED;
  }

  private void expectBacklog() {
    if (!stream.binding().isHistorical()) {
      catchUp.begin(behind, workers.now());
    }
  }

  private long catchUpEndsAt() {
    return heldBack ? TimeGate.NEVER : catchUp.endsAt();
  }

  /**
   * Begins time afresh if the wall clock has been set far back, unless a reader would lose by that.
   */
  private void resetIfStranded(Moment now) {
    long lead = now.monotonic() < resetsFrom ? 0 : assigner().gate().strandedBy(now);
    if (lead == 0) {
      return;
    }
    String cause =
        "The wall clock was set back, and is %s behind the time of %s"
            .formatted(Units.DURATION.format(lead - lead % 1000), stream.name());
    resetsFrom = now.monotonic() + WallClock.PROBATION_MILLIS;
    if (log.readers().allMatch(LogReader::canBeginAfresh)) {
      String reason = cause + ", which begins afresh";
      FeedHealth.log(reason);
      log.readers().forEach(reader -> reader.beforeReset(reason));
      beginAfresh(Signal.RESET);
    } else if (!warnedOfStranding) {
      warnedOfStranding = true;
      String warning =
          cause
              + ". ADVANCE STREAM "
              + stream.name()
              + " TO END begins it afresh, and clears the queries that use it";
      FeedHealth.log(warning);
      log.readers().forEach(reader -> reader.warn(warning));
    }
  }

  private void beginAfresh(Signal signal) {
    long last = assigner().gate().end();
    assigner = assigner().afresh();
    tellGate();
    appendCti(last, signal);
    cti = TimeGate.NO_CTI;
    warnedOfStranding = false;
  }

  private void sourceChanged() {
    tellGate();
    if (silent) {
      // At once, so that queries wait for this source again before another's next entry.
      tick();
    } else {
      lookSoon();
    }
  }

  /** What its decoder remembers may have been changed by a message that was missed. */
  private void interruptDecoder() {
    if (recording != null) {
      ingest.decoderStates().interrupt(stream.id());
    }
  }

  private void decode(List<Message> messages) {
    if (decoder == null) {
      decoder = new FeedDecoder(stream, layout(), recording != null, ingest.decoderStates());
    }
    FeedDecoder current = decoder;
    DecodedBatch decoded = current.decode(messages);
    if (recording != null) {
      recording.note(FeedDecoder.offsetsAfter(messages));
    }
    enter(
        Events.of(decoded, stream.schema().timeField()),
        decoded.rows().estimateBytes(),
        () -> {
          decoded.rejections().forEach(each -> reject(each.reason(), each.message()));
          log.cursors().forEach(cursor -> current.tell(cursor.scan().unseen(), messages.size()));
        });
  }

  /**
   * Passes events through the gate and into the log.
   *
   * @param notices warns the readers, once the events are safe and before they see any
   */
  private void enter(Events events, long bytes, Runnable notices) {
    if (closed || events.rows().size() == 0) {
      notices.run();
      return;
    }
    Moment now = workers.now();
    resetIfStranded(now);
    Layout current = layout();
    Admission admitted = timing(() -> assigner().admit(events, current.request(), now));
    Arrival arrival = current.arrival(events, admitted, now.wall());
    long wanted =
        log.append(
            () -> {
              Entry entry = write(arrival, bytes, arrival.size() == events.rows().size());
              slowestPartition = assigner().gate().slowestPartition();
              owner
                  .counts()
                  .count(events.rows().size() - admitted.rejected().size(), admitted.late().size());
              notices.run();
              if (arrival.size() < events.rows().size()) {
                events.reportLost(stream.timed(), admitted, this::report);
              }
              return entry;
            });
    lastArrival = now.wall();
    if (catchUp.isActive()) {
      catchUp.saw(stream.time().eventTime(), cti, now);
    }
    if (stream.time().silence() != TimePolicy.OFF) {
      alarm.set(silent ? TimeGate.NEVER : assigner().gate().silentAt(), now);
    }
    if (wanted != Operator.NO_DEADLINE) {
      // These events may have changed when the wall clock will bring it.
      wakeAt(wanted);
    }
  }

  private <T> T timing(Supplier<T> work) {
    // After a restart this reads the CTI, which others then take without the lock.
    var unused = assigner();
    computing = computesTimes() ? work : null;
    try {
      return work.get();
    } finally {
      computing = null;
    }
  }

  private void appendCti(long newCti, Signal signal) {
    log.append(() -> write(Arrival.ofCti(workers.now().wall(), newCti, signal), 0, false));
  }

  /** Numbers an arrival, and puts it in the journal if there is one. */
  private Entry write(Arrival admitted, long bytes, boolean whole) {
    Moment now = workers.now();
    boolean nowSilent = isSilent(now);
    boolean repeats = repeatsSilence;
    Arrival arrival =
        admitted.saying(interruption(now)).telling(nowSilent, silent && !(repeats && nowSilent));
    Entry kept = null;
    if (recording != null) {
      try {
        kept =
            recording.record(
                layout().recorded(arrival, keptPayloads), bytes, assigner().gate(), whole);
      } catch (SluiceException e) {
        assigner = null;
        setHealth(new FeedHealth(health.outage(), e.getMessage()));
        throw e;
      }
      if (health.storage() != null) {
        setHealth(new FeedHealth(health.outage(), null));
      }
    }
    wasAway = isAway();
    clockOffset = now.offset();
    cti = arrival.cti();
    dependsOnClock = assigner().gate().dependsOnClock();
    toldUntil = assigner().gate().toldUntil();
    silent = arrival.leavesSilent(silent);
    if (awaitedCti <= Math.max(cti, toldUntil)) {
      awaitedCti = Operator.NO_DEADLINE;
    }
    if (repeats) {
      repeatsSilence = false;
    }
    return kept == null
        ? Entry.of(sequence.next(), 0, arrival, bytes)
        : Entry.of(kept.number(), kept.endEvent(), arrival, bytes);
  }

  /** Warns the readers of what has changed. */
  private void setHealth(FeedHealth newHealth) {
    List<String> news = newHealth.news(health, stream.name());
    health = newHealth;
    for (String message : news) {
      log.readers().forEach(reader -> reader.warn(message));
      if (recording != null) {
        FeedHealth.log(message);
      }
    }
  }

  /** Follows a change in what is read or kept, and closes once nothing is. */
  private void rearrange() {
    layout = null;
    decoder = null;
    if (log.cursors().isEmpty() && recording == null) {
      close();
    }
    resume();
  }

  private Layout layout() {
    if (layout == null) {
      layout =
          new Layout(
              stream,
              log.cursors().stream().map(cursor -> cursor.scan().input().scan()).toList(),
              recording != null);
    }
    return layout;
  }

  private void report(Problem problem) {
    if (problem.kind() == Problem.Kind.REJECTED) {
      owner.counts().countRejected();
    }
    errorRows.report(problem);
    log.readers().forEach(reader -> reader.notice(problem));
  }

  private boolean isSilent(Moment now) {
    return now.monotonic() >= assigner().gate().silentAt();
  }

  private synchronized void setAlarm(long wanted) {
    if (wanted > toldUntil) {
      awaitedCti = Math.min(awaitedCti, wanted);
    } else {
      // It would never be due, and may have hidden a later one, which they ask for again.
      log.readers().forEach(LogReader::wake);
    }
    if (!closed) {
      Moment now = workers.now();
      // A stored gate is read on a thread that may wait.
      alarm.set(
          assigner == null && isStored() ? now.monotonic() : Math.min(dueAt(now), catchUpEndsAt()),
          now);
    }
  }

  /** Sets the alarm anew after a change, if the clock has anything to do. */
  private void lookSoon() {
    if (awaitedCti != Operator.NO_DEADLINE
        || catchUp.isActive()
        || stream.time().silence() != TimePolicy.OFF) {
      setAlarm(Operator.NO_DEADLINE);
    }
  }

  /** The monotonic time at which the log is to get an entry for the clock's sake. */
  private long dueAt(Moment now) {
    if (silent && (repeatsSilence || !isSilent(now))) {
      return now.monotonic();
    }
    TimeGate gate = assigner().gate();
    return Math.min(gate.dueAt(awaitedCti, now), silent ? TimeGate.NEVER : gate.silentAt());
  }

  private void ring() {
    if (isStored()) {
      workers.block(this::tick);
    } else {
      tick();
    }
  }

  private synchronized void tick() {
    alarm.cancel();
    Moment now = workers.now();
    if (catchUpEndsAt() <= now.monotonic()) {
      catchUp.end();
      tellGate();
    }
    try {
      if (!closed) {
        resetIfStranded(now);
      }
      if (!closed && dueAt(now) <= now.monotonic()) {
        moveTo(assigner().gate().tick(now));
        // The entry has woken the readers, which ask again for what they still wait for.
        awaitedCti = Operator.NO_DEADLINE;
      }
      setAlarm(Operator.NO_DEADLINE);
    } catch (SluiceException unwritten) {
      alarm.set(now.monotonic() + RETRY_MILLIS, now);
    }
  }

  private void moveTo(long newCti) {
    appendCti(newCti, Signal.NONE);
  }

  private void close() {
    if (!closed) {
      closed = true;
      alarm.cancel();
      owner.closed();
      // Lets a source that waits for room run on until it is closed.
      resume();
    }
  }
}
