package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.SessionTerms;
import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.Resumption;
import io.sluice.core.time.WallClock;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a source instance remembers from one connection to the next. It belongs to the source's
 * thread, but for the count of unstored messages, which its lock guards.
 */
final class MqttSession {
  /** The name among a stream's offsets of a client id that it took over from another instance. */
  static final String CLIENT_KEY = "mqtt-client";

  /** The same for the filters that the session has had before, between commas. */
  static final String FORMER_KEY = "mqtt-former";

  /** The same for those of them that it still has, until it subscribes to their successors. */
  static final String REPLACED_KEY = "mqtt-replaced";

  /** The same for {@link #retainedSettled}, which holds unless it is empty. */
  static final String SETTLED_KEY = "mqtt-retained";

  /** How long the broker keeps the session of an instance that is not journalled. */
  static final Duration EXPIRY = Duration.ofMinutes(10);

  /** What is known of a loss of the broker's session that has not been told as a gap. */
  enum Loss {
    NONE,
    /** A login had no answer, and may have made the session that the broker now says it has. */
    POSSIBLE,
    CERTAIN
  }

  final String clientId;
  final boolean journalled;
  final MqttReturnPath returnPath = new MqttReturnPath();

  /** The ids of the messages at QoS 2 that have been taken, and that the broker may send again. */
  final BitSet unreleased = new BitSet();

  List<String> formerFilters = List.of();
  List<String> replacedFilters = List.of();

  /** Null until the stream has taken a message. */
  @Nullable Bookmark bookmark;

  /** Whether the broker should have a session, and whether that is known to have the filters. */
  boolean begun;

  boolean subscribed;

  /**
   * Whether the broker holds no retained message that the stream is still due. In MQTT 3 it then
   * holds only those of later subscriptions, even if it marks them as sent before.
   */
  boolean retainedSettled;

  /** Whether the broker keeps the session when a connection ends. */
  boolean canBeResumed = true;

  Loss loss = Loss.NONE;

  /** The wall time before which nothing is missing. */
  long completeUntil = WallClock.SYSTEM.millis();

  /** Cleared when the instance is closed for good, unless it is journalled. */
  volatile boolean outlasts = true;

  private long unstored;

  MqttSession(String clientId, boolean journalled) {
    this.clientId = clientId;
    this.journalled = journalled;
  }

  static MqttSession resumed(String clientId, boolean journalled, Resumption resumption) {
    MqttSession session = new MqttSession(clientId, journalled);
    session.begun = resumption.interrupted();
    resumption.interruptedAt().ifPresent(time -> session.completeUntil = time.toEpochMilli());
    session.bookmark =
        Optional.ofNullable(resumption.offsets().get(Bookmark.KEY))
            .map(Bookmark::parse)
            .orElse(null);
    session.formerFilters = filters(resumption.offsets(), FORMER_KEY);
    session.replacedFilters = filters(resumption.offsets(), REPLACED_KEY);
    session.retainedSettled =
        !session.isMoving() && !resumption.offsets().getOrDefault(SETTLED_KEY, "").isEmpty();
    return session;
  }

  static List<String> filters(Map<String, String> offsets, String key) {
    String all = offsets.getOrDefault(key, "");
    return all.isEmpty() ? List.of() : List.of(all.split(",", -1));
  }

  static Position settled(boolean is) {
    return new Position(SETTLED_KEY, is ? "settled" : "");
  }

  boolean isMoving() {
    return !replacedFilters.isEmpty();
  }

  SessionTerms terms() {
    return new SessionTerms(
        clientId, journalled || begun, journalled ? SessionTerms.FOR_EVER : EXPIRY.toSeconds());
  }

  synchronized void countUnstored(int change) {
    unstored += change;
    if (unstored == 0) {
      notifyAll();
    }
  }

  /** Returns once all that has been taken is on disk, and so acknowledged. */
  synchronized void awaitStored() throws InterruptedException {
    while (unstored > 0) {
      wait();
    }
  }
}
