package io.sluice.connectors.source.mqtt;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.BrokerLink;
import io.sluice.connectors.client.mqtt.BrokerRefusal;
import io.sluice.connectors.client.mqtt.Incoming;
import io.sluice.connectors.client.mqtt.MqttFailures;
import io.sluice.connectors.client.mqtt.Topics;
import io.sluice.connectors.source.mqtt.MqttSession.Loss;
import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.ReturnPath;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Payloads;
import io.sluice.connectors.support.Reconnector;
import io.sluice.core.time.WallClock;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One connection of a source to its broker, from its opening until it is lost. */
final class MqttSubscription implements Reconnector.Link {
  private static final String SESSION_LOST = "the MQTT broker has not kept the stream's session";

  private final MqttSource source;
  private final MqttSession session;
  private final BrokerLink link;
  private final ReturnPath returnPath;
  private final OverflowWatch overflow;
  private final int qos;

  /** What was read while it waited for its subscription. */
  private final Queue<Incoming> early = new ArrayDeque<>();

  /** Null once the broker is past what it sends again. */
  private @Nullable Redeliveries redeliveries;

  /** Null unless this connection replaces filters of its session. */
  private @Nullable FilterOverlap overlap;

  private boolean heldSincePong;
  private boolean skipsRetained;

  /** The wall time at which the broker was first known to have the filters. */
  private long subscribedAt = Long.MAX_VALUE;

  private MqttSubscription(MqttSource source, MqttSession session, BrokerLink link) {
    this.source = source;
    this.session = session;
    this.link = link;
    session.canBeResumed = session.journalled || link.isVersion5();
    this.returnPath = session.returnPath.over(link);
    // A message at QoS 2 is the client's before anyone could store it.
    this.qos = session.journalled ? Math.min(source.qos(), 1) : source.qos();
    this.overflow =
        new OverflowWatch(
            source.broker().queueLimit(), link.sessionPresent(), session.completeUntil);
    this.redeliveries = session.bookmark == null ? null : new Redeliveries();
  }

  /** Returns once no later message can be missed. */
  static MqttSubscription open(MqttSource source, MqttSession session) {
    try {
      MqttSubscription subscription =
          new MqttSubscription(source, session, logIn(source.broker(), session));
      try {
        subscription.subscribe();
        return subscription;
      } catch (IOException | InterruptedException | RuntimeException e) {
        subscription.link.close(!session.outlasts || !(session.journalled || session.begun));
        throw e;
      }
    } catch (IOException | InterruptedException e) {
      throw MqttFailures.unavailable(
          "subscribe to '" + source.dataSource() + "'", source.broker(), e);
    }
  }

  private static BrokerLink logIn(Broker broker, MqttSession session)
      throws IOException, InterruptedException {
    try {
      BrokerLink link = broker.connect(session.terms());
      session.loss = link.sessionAbsent() ? Loss.CERTAIN : session.loss;
      return link;
    } catch (ConnectException | UnknownHostException | BrokerRefusal madeNoSession) {
      throw madeNoSession;
    } catch (IOException e) {
      session.subscribed = false;
      session.loss = session.loss == Loss.NONE ? Loss.POSSIBLE : session.loss;
      throw e;
    }
  }

  @Override
  public Optional<String> gap() {
    if (!link.sessionPresent() || session.loss == Loss.CERTAIN) {
      return Optional.of(
          session.canBeResumed
              ? SESSION_LOST
              : "in MQTT 3 only a journalled stream has a session at the broker");
    }
    return qos == 0 || (session.bookmark != null && session.bookmark.unreliable())
        ? Optional.of("an MQTT broker keeps no message at QoS 0 for a client that is away")
        : Optional.empty();
  }

  @Override
  public String deliverTo(SourceListener listener) throws InterruptedException {
    try {
      if (session.loss == Loss.CERTAIN) {
        session.loss = Loss.NONE;
        forgetIds(listener);
      }
      while (true) {
        if (session.isMoving() && session.subscribed) {
          session.replacedFilters = List.of();
          listener.onPosition(MqttSession.settled(false));
          listener.onPosition(new Position(MqttSession.REPLACED_KEY, ""));
        }
        settleRetained(listener);
        handle(early.isEmpty() ? link.read() : early.remove(), listener);
        tellGap(listener, false);
      }
    } catch (IOException e) {
      tellGap(listener, true);
      session.completeUntil = overflow.emptySince();
      return "Lost the connection to the MQTT broker "
          + source.broker().server()
          + ": "
          + MqttFailures.explain(e)
          + session.returnPath.noteLoss();
    }
  }

  @Override
  public void close() {
    link.close(!session.outlasts);
  }

  private void subscribe() throws IOException, InterruptedException {
    if (!link.sessionPresent()) {
      session.subscribed = false;
      session.unreleased.clear();
    }
    if (!session.subscribed) {
      // A stream takes retained messages once: at its beginning, or when it gets their topics.
      link.subscribe(source.filters(), qos, session.bookmark == null || session.isMoving());
      List<String> unwanted =
          session.formerFilters.stream()
              .filter(filter -> !link.sessionAbsent() && !source.filters().contains(filter))
              .toList();
      if (!unwanted.isEmpty()) {
        link.unsubscribe(unwanted);
        overlap =
            new FilterOverlap(
                source.filters(),
                session.replacedFilters.stream().filter(unwanted::contains).toList());
      }
      skipsRetained =
          !link.isVersion5()
              && !session.isMoving()
              && (session.bookmark != null || (link.sessionPresent() && session.begun));
    }
    // A kept session's backlog comes before the answer, and may be of any size.
    while (!session.subscribed) {
      Incoming next = link.read();
      if (next instanceof Incoming.Subscribed answer) {
        noteSubscription(answer);
      } else if (early.add(next) && next instanceof Incoming.Publish) {
        break;
      }
    }
    session.begun = true;
  }

  private void noteSubscription(Incoming.Subscribed answer) throws IOException {
    if (answer.failure().isPresent()) {
      throw answer.failure().get();
    }
    session.subscribed = true;
  }

  private void handle(Incoming next, SourceListener listener)
      throws IOException, InterruptedException {
    if (next instanceof Incoming.Publish message) {
      if (message.qos() > 0 && session.loss == Loss.POSSIBLE) {
        session.loss = Loss.NONE;
        if (session.bookmark != null && session.bookmark.isOfSessionBefore(message)) {
          listener.onGap(Gap.sinceLastEvent(SESSION_LOST));
          forgetIds(listener);
        }
      }
      if (message.qos() > 0 && overflow.saw(message)) {
        link.ping();
      }
      if (!holdIfRedelivered(message, listener)) {
        take(message, listener);
      }
    } else if (next instanceof Incoming.Pong pong) {
      overflow.saw(pong);
      if (heldSincePong) {
        heldSincePong = false;
        link.ping();
      } else if (redeliveries != null && !redeliveries.isEmpty()) {
        takeRedeliveries(listener);
      }
    } else if (next instanceof Incoming.FiltersChanged change) {
      if (overlap != null) {
        overlap.saw(change);
      }
    } else if (next instanceof Incoming.Release release) {
      session.unreleased.clear(release.id());
    } else {
      noteSubscription((Incoming.Subscribed) next);
    }
  }

  /** Once the broker's queue has been empty since the subscription, all that was due has come. */
  private void settleRetained(SourceListener listener) throws InterruptedException {
    if (session.retainedSettled || link.isVersion5() || !session.subscribed) {
      return;
    }
    subscribedAt = Math.min(subscribedAt, WallClock.SYSTEM.millis());
    if (session.bookmark != null
        && (redeliveries == null || redeliveries.isEmpty())
        && (overflow.emptySince() > subscribedAt || (skipsRetained && link.sessionAbsent()))) {
      session.retainedSettled = true;
      listener.onPosition(MqttSession.settled(true));
    }
  }

  /** A new session gives the same ids to other messages. */
  private void forgetIds(SourceListener listener) throws InterruptedException {
    if (session.bookmark != null) {
      session.bookmark = session.bookmark.markingNone();
      listener.onPosition(session.bookmark.toPosition());
    }
  }

  private boolean holdIfRedelivered(Incoming.Publish message, SourceListener listener)
      throws IOException, InterruptedException {
    Redeliveries held = redeliveries;
    if (held == null || message.qos() != 1) {
      return false;
    }
    if (!message.duplicate()) {
      takeRedeliveries(listener);
      return false;
    }
    if (held.isEmpty()) {
      link.ping();
    }
    held.add(message);
    heldSincePong = true;
    if (requireNonNull(session.bookmark).marks(message)) {
      redeliveries = null;
      session.awaitStored();
      held.ids().forEach(id -> link.acknowledge(id, 1));
    }
    return true;
  }

  /** The bookmark has not come, so all that did is new. */
  private void takeRedeliveries(SourceListener listener) throws IOException, InterruptedException {
    Optional<List<Incoming.Publish>> held = requireNonNull(redeliveries).messages();
    redeliveries = null;
    if (held.isEmpty()) {
      session.bookmark = requireNonNull(session.bookmark).markingNone();
      throw new IOException("it is asked to send its unacknowledged messages once more");
    }
    for (Incoming.Publish message : held.get()) {
      take(message, listener);
    }
  }

  private void take(Incoming.Publish received, SourceListener listener)
      throws InterruptedException {
    int id = received.id();
    int receivedQos = received.qos();
    if ((receivedQos == 2 && session.unreleased.get(id))
        || (overlap != null && overlap.isCopy(received))
        || (received.retained() && hasTakenRetained(received))) {
      session.awaitStored();
      link.acknowledge(id, receivedQos);
      return;
    }
    Bookmark bookmark = Bookmark.after(session.bookmark, received);
    Message message =
        new Message(
            received.payload(),
            Arrays.asList(
                received.topic(), (long) receivedQos, received.retained(), received.properties()),
            returnPath);
    if (session.journalled) {
      session.countUnstored(1);
      message =
          message
              .withPosition(bookmark.toPosition())
              .withAcknowledgement(
                  () -> {
                    link.acknowledge(id, receivedQos);
                    session.countUnstored(-1);
                  });
    }
    if (received.oversized()) {
      listener.onRejected(Payloads.tooLarge(source.broker().maxMessageSize()), message);
    } else {
      listener.onMessage(message);
    }
    session.bookmark = bookmark;
    if (receivedQos == 2) {
      session.unreleased.set(id);
    }
    if (!session.journalled) {
      link.acknowledge(id, receivedQos);
    }
  }

  private boolean hasTakenRetained(Incoming.Publish message) {
    return message.duplicate()
        ? session.retainedSettled
        : skipsRetained
            || session.formerFilters.stream()
                .anyMatch(filter -> Topics.covers(filter, message.topic()));
  }

  private void tellGap(SourceListener listener, boolean end) throws InterruptedException {
    Gap gap = overflow.poll(end);
    if (gap != null) {
      listener.onGap(gap);
    }
  }
}
