package io.sluice.engine.ingest;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.intake.TimeAssigner;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.Admission;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.problem.FloodGuard;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.engine.scheduler.Workers;
import io.sluice.planner.plan.Pipeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One instance of a stream: it decodes each message once, passes the events through one time gate,
 * and hands them to its subscriptions in one order. A shared or journalled stream has one;
 * otherwise each query has its own. If it keeps history, nothing is handed on before it is
 * recorded, and a call that fails with {@code STORAGE_FAILED} has changed nothing.
 */
final class Feed {
  private static final long RETRY_MILLIS = 1000;

  /** What a feed asks of its stream. */
  interface Owner {
    TimeAssigner newEntrance(BaseStream stream);

    /** Where to count, so that what several instances receive counts once. */
    StreamCounts counts();

    void log(Problem problem);

    void closed();
  }

  private final Workers workers;
  private final Owner owner;
  private final FloodGuard errorRows;
  private final FeedAlarm alarm;
  private final SerialTask alarmSetter;
  private final AtomicLong wantedCti = new AtomicLong(Long.MAX_VALUE);
  private final FeedReaders readers = new FeedReaders();
  private final List<FeedSubscription> subscriptions = readers.subscriptions();
  private volatile BaseStream stream;
  private volatile @Nullable Recording recording;
  private volatile Runnable onRoom = () -> {};

  private volatile long cti = TimeGate.NO_CTI;
  private volatile Optional<String> slowestPartition = Optional.empty();

  /** Null when it must be read from the log, as after a failed write. */
  private @Nullable TimeAssigner entrance;

  /** Null when it must be made anew, which waits for events: queries often open in a crowd. */
  private @Nullable Layout layout;

  private @Nullable BatchDecoder decoder;
  private boolean closed;

  Feed(BaseStream stream, Workers workers, Owner owner) {
    this.stream = stream;
    this.workers = workers;
    this.owner = owner;
    this.errorRows = new FloodGuard(workers, owner::log);
    this.alarm = new FeedAlarm(workers, this::ring);
    this.alarmSetter =
        workers.serialBlocking(
            () -> {
              setAlarm(wantedCti.getAndSet(Long.MAX_VALUE));
              return false;
            });
  }

  BaseStream stream() {
    return stream;
  }

  FeedReaders readers() {
    return readers;
  }

  long cti() {
    return cti;
  }

  Optional<String> slowestPartition() {
    return slowestPartition;
  }

  /** Where the source is to go on. */
  Map<String, String> offsets() {
    Recording current = recording;
    return current == null ? Map.of() : current.log().head().offsets();
  }

  /** Attaches a query's scans, all at one point of the stream; nothing if the feed has closed. */
  synchronized Optional<List<FeedSubscription>> add(Reader reader, List<Pipeline.Input> inputs) {
    if (closed) {
      return Optional.empty();
    }
    List<FeedSubscription> added =
        inputs.stream().map(input -> new FeedSubscription(this, reader, input)).toList();
    subscriptions.addAll(added);
    rearrange();
    readers.health().warnings(stream.name()).forEach(reader::warn);
    return Optional.of(added);
  }

  synchronized void remove(FeedSubscription subscription) {
    if (subscriptions.remove(subscription)) {
      readers.forgetIndex();
      if (subscriptions.isEmpty() && recording == null) {
        close();
      } else if (stream.binding().isMemory()) {
        resume();
      } else {
        rearrange();
      }
    }
  }

  /** Begins to keep history, which keeps the feed open; false if it has closed. */
  synchronized boolean record(Recording newRecording) {
    setRecording(closed ? null : newRecording);
    rearrange();
    return !closed;
  }

  synchronized void stopRecording() {
    setRecording(null);
    if (subscriptions.isEmpty()) {
      close();
    }
    rearrange();
  }

  /** Moves the log into the store or out of it, between two entries. */
  synchronized void setStored(boolean stored) {
    Journal log = requireNonNull(recording).log();
    TimeGate gate = entrance().gate();
    if (stored) {
      log.store(gate.snapshot());
    } else {
      log.unstore();
    }
  }

  /** Goes on under a definition that {@link BaseStream#continues} this one. */
  synchronized void redefine(BaseStream newStream) {
    TimeAssigner old = entrance;
    stream = newStream;
    if (old != null) {
      entrance = owner.newEntrance(newStream);
      entrance.gate().restore(old.gate().snapshot());
    }
    rearrange();
    alarm.cancel();
    readers.announce(cti);
  }

  /** Takes messages out of the list as it goes, and acknowledges them. */
  synchronized void publish(List<Message> messages) {
    while (!messages.isEmpty() && !closed) {
      int count = messages.size();
      for (FeedSubscription subscription :
          isStored() ? List.<FeedSubscription>of() : subscriptions) {
        count = Math.min(count, subscription.unseen().messagesUntilCheck());
      }
      List<Message> next = messages.subList(0, count);
      decode(List.copyOf(next));
      next.forEach(Message::acknowledge);
      next.clear();
    }
  }

  /** Takes rows of the stream's declared columns. */
  synchronized void publish(Rows rows, long bytes) {
    Events events = RowEvents.of(rows, stream.schema().columns());
    handOn(events, enter(events, bytes), bytes);
  }

  /** Those of such rows that the gate would reject. Changes nothing. */
  synchronized List<RowNotice> check(Rows rows) {
    return check(RowEvents.of(rows, stream.schema().columns()), layout());
  }

  /** The events that the gate would reject, laid out as for no query. Changes nothing. */
  synchronized List<RowNotice> check(Events events, Layout eventLayout) {
    return entrance().check(events, eventLayout.request());
  }

  /** Notes where a writer has come to, for the next entry of the log. */
  synchronized void note(Map<String, String> offsets) {
    if (recording != null) {
      recording.note(offsets);
    }
  }

  synchronized void reject(String reason, Message message) {
    report(Problem.rejected(stream.name(), reason, message));
  }

  synchronized void setPartitions(Map<String, String> offsets) {
    entrance().gate().setPartitions(offsets.keySet());
    note(offsets);
    moveTo(entrance().gate().cti());
  }

  synchronized void advance(long newCti) {
    entrance().gate().tick(System.currentTimeMillis());
    moveTo(entrance().gate().advance(newCti));
  }

  /** Ends its queries. A feed that keeps history goes on afresh. */
  synchronized void end() {
    errorRows.flush();
    long last = entrance().gate().end();
    entrance = entrance().afresh();
    TimeGate next = entrance.gate();
    write(log -> log.record(last, true, next));
    readers.announce(last);
    cti = TimeGate.NO_CTI;
    subscriptions.forEach(subscription -> subscription.reader().end(subscription));
    subscriptions.clear();
    if (recording == null) {
      close();
    }
    rearrange();
  }

  /** Fails the queries that it hands events to, and closes. */
  synchronized void fail(SluiceException error) {
    subscriptions.stream()
        .map(FeedSubscription::reader)
        .distinct()
        .forEach(reader -> reader.fail(error));
    setRecording(null);
    close();
  }

  /**
   * Tells the readers that the source has lost its connection, and why; or, for null, has it back.
   */
  synchronized void setOutage(@Nullable String outage) {
    readers.setHealth(new FeedHealth(outage, readers.health().storage()), stream.name());
    if (entrance != null) {
      entrance.gate().setConnected(outage == null, System.currentTimeMillis());
      if (outage == null) {
        // Makes the queries ask again for the time that they wait for.
        readers.announce(cti);
      }
    }
  }

  void wakeAt(long wanted) {
    if (stream.time().eventTime() && stream.time().idleTimeout() == TimePolicy.OFF) {
      return;
    }
    if (!isStored()) {
      setAlarm(wanted);
    } else if (wantedCti.getAndAccumulate(wanted, Math::min) > wanted) {
      // The lock may be held for a write to the disk, which a query must not wait for.
      alarmSetter.wake();
    }
  }

  /** Sets what to do when a reader that had no room has some again. */
  void onRoom(Runnable action) {
    onRoom = action;
  }

  void resume() {
    onRoom.run();
  }

  private boolean isStored() {
    Recording current = recording;
    return current != null && current.log().isStored();
  }

  private TimeAssigner entrance() {
    if (entrance == null) {
      TimeAssigner made = owner.newEntrance(stream);
      if (recording != null) {
        recording.restore(made, stream);
      }
      made.gate().setConnected(readers.health().outage() == null, System.currentTimeMillis());
      entrance = made;
      cti = made.gate().cti();
    }
    return entrance;
  }

  private void decode(List<Message> messages) {
    BatchDecoder current = decoder == null ? layout().newDecoder() : decoder;
    decoder = current;
    DecodedBatch decoded = current.decode(messages);
    if (recording != null) {
      Map<String, String> offsets = new HashMap<>();
      messages.forEach(
          message ->
              message
                  .position()
                  .ifPresent(position -> offsets.put(position.partition(), position.offset())));
      recording.note(offsets);
    }
    Events events = Events.of(decoded);
    long bytes = decoded.rows().estimateBytes();
    Admission admitted = enter(events, bytes);
    decoded.rejections().forEach(rejection -> reject(rejection.reason(), rejection.message()));
    subscriptions.forEach(subscription -> subscription.unseen().saw(messages.size(), current));
    handOn(events, admitted, bytes);
  }

  /** Passes events through the gate and into the log; null if there are none. */
  private @Nullable Admission enter(Events events, long bytes) {
    if (closed || events.rows().size() == 0) {
      return null;
    }
    long now = System.currentTimeMillis();
    TimeGate gate = entrance().gate();
    Admission admitted = entrance().admit(events, layout().request(), now);
    write(log -> log.record(stream, layout(), events, admitted, gate, now, bytes));
    cti = admitted.cti();
    slowestPartition = gate.slowestPartition();
    owner
        .counts()
        .count(events.rows().size() - admitted.rejected().size(), admitted.late().size(), now);
    return admitted;
  }

  private void handOn(Events events, @Nullable Admission admitted, long bytes) {
    if (admitted == null) {
      return;
    }
    if (!admitted.rejected().isEmpty() || !admitted.late().isEmpty()) {
      events.reportLost(stream.timed(), admitted, this::report);
    }
    long wanted = readers.offer(events, admitted, bytes);
    if (wanted != Operator.NO_DEADLINE) {
      // These events may have changed when the wall clock will bring it.
      wakeAt(wanted);
    }
  }

  private void write(Consumer<Recording> entry) {
    if (recording == null) {
      return;
    }
    try {
      entry.accept(recording);
    } catch (SluiceException e) {
      entrance = null;
      readers.setHealth(new FeedHealth(readers.health().outage(), e.getMessage()), stream.name());
      throw e;
    }
    if (readers.health().storage() != null) {
      readers.setHealth(new FeedHealth(readers.health().outage(), null), stream.name());
    }
  }

  private void setRecording(@Nullable Recording newRecording) {
    recording = newRecording;
    readers.setRecording(newRecording);
  }

  private void rearrange() {
    layout = null;
    decoder = null;
    readers.forgetIndex();
    resume();
  }

  private Layout layout() {
    if (layout == null) {
      Layout made =
          new Layout(
              stream,
              subscriptions.stream().map(subscription -> subscription.input().scan()).toList(),
              recording != null);
      subscriptions.forEach(subscription -> subscription.use(made));
      layout = made;
    }
    return layout;
  }

  private void report(Problem problem) {
    if (problem.kind() == Problem.Kind.REJECTED) {
      owner.counts().countRejected();
    }
    errorRows.report(problem);
    readers.notice(problem);
  }

  private synchronized void setAlarm(long wanted) {
    if (!closed) {
      alarm.set(entrance == null && isStored() ? 0 : entrance().gate().wallTimeOf(wanted));
    }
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
    try {
      if (!closed) {
        moveTo(entrance().gate().tick(System.currentTimeMillis()));
      }
    } catch (SluiceException unwritten) {
      alarm.set(System.currentTimeMillis() + RETRY_MILLIS);
    }
  }

  private void moveTo(long newCti) {
    TimeGate gate = entrance().gate();
    write(log -> log.record(newCti, false, gate));
    cti = newCti;
    readers.announce(newCti);
  }

  private void close() {
    if (!closed) {
      closed = true;
      subscriptions.clear();
      alarm.cancel();
      owner.closed();
      // Lets a source that waits for room run on until it is closed.
      resume();
    }
  }
}
