package io.sluice.gateway.ingest;

import io.sluice.connectors.decode.BatchDecoder;
import io.sluice.connectors.decode.DecodedBatch;
import io.sluice.connectors.spi.Message;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.Admission;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimePolicy;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.gateway.problem.FloodGuard;
import io.sluice.gateway.problem.Problem;
import io.sluice.gateway.work.Workers;
import io.sluice.planner.plan.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One instance of a stream: it decodes each message once, passes the events through one time gate,
 * and hands them to its subscriptions in one order. A shared stream has one; otherwise each query
 * has its own.
 */
final class Feed {
  private final BaseStream stream;
  private final Workers workers;
  private final Consumer<Feed> onClose;
  private final FloodGuard errorRows;
  private final Entrance entrance;
  private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
  private volatile Runnable onRoom = () -> {};

  private Layout layout;
  private @Nullable BatchDecoder decoder;
  private @Nullable Future<?> alarm;
  private long alarmTime = Long.MAX_VALUE;
  private boolean closed;

  Feed(
      BaseStream stream,
      Entrance entrance,
      Workers workers,
      Consumer<Problem> errorLog,
      Consumer<Feed> onClose) {
    this.stream = stream;
    this.workers = workers;
    this.onClose = onClose;
    this.errorRows = new FloodGuard(workers, errorLog);
    this.entrance = entrance;
    this.layout = new Layout(stream, List.of());
  }

  BaseStream stream() {
    return stream;
  }

  /** Attaches a query's scans, all at one point of the stream; nothing if the feed has closed. */
  synchronized Optional<List<Subscription>> add(Reader reader, List<Pipeline.Input> inputs) {
    if (closed) {
      return Optional.empty();
    }
    List<Subscription> added =
        inputs.stream().map(input -> new Subscription(this, reader, input)).toList();
    subscriptions.addAll(added);
    rearrange();
    return Optional.of(added);
  }

  synchronized void remove(Subscription subscription) {
    if (subscriptions.remove(subscription)) {
      if (subscriptions.isEmpty()) {
        close();
      } else if (!stream.binding().isMemory()) {
        rearrange();
      }
    }
  }

  synchronized void publish(List<Message> messages) {
    for (int from = 0; from < messages.size() && !closed; ) {
      int count = messages.size() - from;
      for (Subscription subscription : subscriptions) {
        count = Math.min(count, subscription.messagesUntilCheck());
      }
      decode(messages.subList(from, from + count));
      from += count;
    }
  }

  /** Takes events that are laid out as this feed decodes them. */
  synchronized void publish(Events events, long bytes) {
    if (closed || events.rows().size() == 0) {
      return;
    }
    Admission admitted = entrance.admit(events, layout);
    admitted.rejected().forEach(notice -> report(problem(Problem.Kind.REJECTED, notice, events)));
    if (stream.time().dropsLate(false)) {
      admitted.late().forEach(notice -> report(problem(Problem.Kind.LATE, notice, events)));
    }
    for (Subscription subscription : subscriptions) {
      subscription.offer(events, admitted, bytes);
    }
  }

  synchronized void reject(String reason, Message message) {
    report(
        new Problem(
            Problem.Kind.REJECTED,
            stream.name(),
            () -> reason,
            () -> Problem.show(message.payload())));
  }

  synchronized void advance(long cti) {
    entrance.gate().tick(System.currentTimeMillis());
    announce(entrance.gate().advance(cti));
  }

  synchronized void end() {
    errorRows.flush();
    announce(entrance.gate().end());
    subscriptions.forEach(subscription -> subscription.reader().end(subscription));
    close();
  }

  synchronized void fail(SluiceException error) {
    readers().forEach(reader -> reader.fail(error));
    close();
  }

  /** Tells the readers that the source has lost its connection, or has it back. */
  synchronized void setConnected(boolean connected, String message) {
    entrance.gate().setConnected(connected, System.currentTimeMillis());
    readers().forEach(reader -> reader.warn("The source of " + stream.name() + " " + message));
    announce(entrance.gate().cti());
  }

  void wakeAt(long cti) {
    if (!stream.time().eventTime() || stream.time().idleTimeout() != TimePolicy.OFF) {
      setAlarm(cti);
    }
  }

  boolean hasRoom() {
    for (Subscription subscription : subscriptions) {
      if (!subscription.reader().hasRoom()) {
        return false;
      }
    }
    return true;
  }

  void awaitRoom() {
    subscriptions.forEach(subscription -> subscription.reader().awaitRoom());
  }

  /** Sets what to do when a reader that had no room has some again. */
  void onRoom(Runnable action) {
    onRoom = action;
  }

  void resume() {
    onRoom.run();
  }

  Problem problem(Problem.Kind kind, RowNotice notice, Events events) {
    return new Problem(
        kind, stream.name(), notice::reason, () -> events.payloads().apply(notice.row()));
  }

  private void decode(List<Message> messages) {
    BatchDecoder current = decoder == null ? layout.newDecoder() : decoder;
    decoder = current;
    DecodedBatch decoded = current.decode(messages);
    decoded.rejections().forEach(rejection -> reject(rejection.reason(), rejection.message()));
    subscriptions.forEach(subscription -> subscription.saw(messages.size(), current));
    publish(Events.of(decoded), decoded.rows().estimateBytes());
  }

  private void rearrange() {
    layout =
        new Layout(
            stream,
            subscriptions.stream().map(subscription -> subscription.input().scan()).toList());
    decoder = null;
    subscriptions.forEach(subscription -> subscription.use(layout));
    resume();
  }

  private void report(Problem problem) {
    errorRows.report(problem);
    readers().forEach(reader -> reader.notice(problem));
  }

  private Stream<Reader> readers() {
    return subscriptions.stream().map(Subscription::reader).distinct();
  }

  private synchronized void setAlarm(long cti) {
    long time = entrance.gate().wallTimeOf(cti);
    if (time < alarmTime && !closed) {
      cancelAlarm();
      alarmTime = time;
      alarm = workers.at(time, this::tick);
    }
  }

  private synchronized void tick() {
    cancelAlarm();
    announce(entrance.gate().tick(System.currentTimeMillis()));
  }

  private void announce(long cti) {
    for (Subscription subscription : subscriptions) {
      subscription.reader().deliver(subscription, null, cti, 0);
    }
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel(false);
    }
    alarm = null;
    alarmTime = Long.MAX_VALUE;
  }

  private void close() {
    if (!closed) {
      closed = true;
      subscriptions.clear();
      cancelAlarm();
      onClose.accept(this);
      // Lets a source that waits for room run on until it is closed.
      resume();
    }
  }
}
