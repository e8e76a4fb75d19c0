package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.BrokerLink;
import io.sluice.connectors.client.mqtt.Incoming;
import io.sluice.connectors.spi.Gap;
import io.sluice.core.time.WallClock;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a broker may have dropped messages of one connection, which MQTT never says. There
 * are two signs. A broker that numbers its messages in turn has skipped a number. Or it has sent as
 * many as it can hold since its queue was last seen empty, which is when a ping found room in its
 * window.
 */
final class OverflowWatch {
  static final int LAST_ID = 65_535;

  /** So many ids in turn show that a broker numbers its messages so. */
  private static final int TELLING_RUN = 3;

  /** No broker has a smaller window by default. */
  private static final int SMALLEST_WINDOW = 10;

  /** A loss that goes on is told once in this time. */
  private static final long QUIET_MILLIS = 10_000;

  private final long queueLimit;

  private long received;
  private int lastId;
  private int run;
  private boolean reusesIds;

  /** How many had been acknowledged when the queue was last seen empty, and when that was. */
  private long emptyAt;

  private long emptySince;

  /** The same when the last message came, before which none after it was published. */
  private long emptyBeforeLast;

  /** Whether it is reading what gathered while the client was away, and had no window. */
  private boolean inBacklog;

  /** As far as the broker has shown it. */
  private long window = BrokerLink.RECEIVE_MAXIMUM;

  private long mostInFlight;
  private long lastInFlight;
  private long receivedAtLastPong;

  /** The last pong, if only the next can tell whether it found the window full. */
  private Incoming.@Nullable Pong undecided;

  /** Whether the next skipped id will only confirm what has been told. */
  private boolean expectsSkip;

  private long suspectsFrom;
  private @Nullable Gap untold;
  private long toldAt;

  /** A {@code resumed} session has been away since the given time. */
  OverflowWatch(long queueLimit, boolean resumed, long since) {
    this.queueLimit = queueLimit;
    this.inBacklog = resumed;
    this.emptySince = since;
    this.toldAt = WallClock.SYSTEM.monotonic() - QUIET_MILLIS;
  }

  /** For each message above QoS 0. Returns whether a ping should be sent. */
  boolean saw(Incoming.Publish message) {
    boolean inTurn = message.id() == lastId % LAST_ID + 1;
    if (!inTurn && !message.duplicate() && lastId != 0) {
      reusesIds |= message.id() == 1;
      if (!reusesIds && run >= TELLING_RUN && !expectsSkip) {
        suspect(
            emptyBeforeLast,
            "the MQTT broker has dropped messages, most likely because its queue was full");
      }
      expectsSkip = false;
    }
    run = Math.min(TELLING_RUN, inTurn ? run + 1 : run < TELLING_RUN ? 0 : run);
    lastId = message.id();
    received++;
    emptyBeforeLast = emptySince;
    return received - emptyAt == queueLimit + (inBacklog ? 0 : window);
  }

  void saw(Incoming.Pong pong) {
    long inFlight = received - pong.acknowledged();
    if (received == receivedAtLastPong && inFlight == lastInFlight && inFlight >= SMALLEST_WINDOW) {
      return;
    }
    boolean mayBeFull = inFlight >= Math.max(SMALLEST_WINDOW, mostInFlight);
    if (inFlight > window) {
      window = BrokerLink.RECEIVE_MAXIMUM;
    } else if (mayBeFull && inFlight == lastInFlight) {
      window = inFlight;
    }
    boolean stillInBacklog =
        inBacklog && (receivedAtLastPong == 0 || window < BrokerLink.RECEIVE_MAXIMUM);
    if (stillInBacklog && received >= queueLimit) {
      suspectFullQueue("while the stream was away");
    } else if (received - emptyAt >= window + queueLimit) {
      suspectFullQueue("as messages came faster than they were taken");
    }
    if (inFlight != window && undecided != null) {
      seenEmpty(undecided);
    }
    undecided = mayBeFull && inFlight != window ? pong : null;
    if (!mayBeFull) {
      seenEmpty(pong);
    }
    mostInFlight = Math.max(mostInFlight, inFlight);
    lastInFlight = inFlight;
    receivedAtLastPong = received;
  }

  /** The gap that is to be told now, if any. At the connection's {@code end} none is kept back. */
  @Nullable Gap poll(boolean end) {
    Gap gap = untold;
    if (gap == null || (!end && WallClock.SYSTEM.monotonic() - toldAt < QUIET_MILLIS)) {
      return null;
    }
    untold = null;
    toldAt = WallClock.SYSTEM.monotonic();
    return gap;
  }

  /** The wall time after which all was published that has yet to come. */
  long emptySince() {
    return emptySince;
  }

  private void seenEmpty(Incoming.Pong pong) {
    emptyAt = pong.acknowledged();
    emptySince = pong.askedAt();
    inBacklog = false;
  }

  private void suspectFullQueue(String when) {
    if (received < suspectsFrom) {
      return;
    }
    suspectsFrom = received + queueLimit;
    expectsSkip = true;
    suspect(
        emptySince,
        "the MQTT broker's queue of %d messages (QUEUE_LIMIT) may have overflowed %s"
            .formatted(queueLimit, when));
  }

  private void suspect(long from, String cause) {
    untold =
        new Gap(
            untold == null ? Optional.of(Instant.ofEpochMilli(from)) : untold.from(),
            Instant.ofEpochMilli(WallClock.SYSTEM.millis()),
            cause);
  }
}
