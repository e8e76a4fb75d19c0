package io.sluice.engine.ingest;

import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.operator.Operator;
import io.sluice.core.time.Admission;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queries on one feed, whether it hands them events or they follow its log, and what they are
 * told.
 */
final class FeedReaders {
  private final List<FeedSubscription> subscriptions = new CopyOnWriteArrayList<>();
  private volatile @Nullable Recording recording;
  private volatile FeedHealth health = FeedHealth.WELL;

  /** Guarded by the feed. Null when it must be made anew. */
  private @Nullable KeyIndex index;

  /** A live list. */
  List<FeedSubscription> subscriptions() {
    return subscriptions;
  }

  void setRecording(@Nullable Recording newRecording) {
    recording = newRecording;
  }

  FeedHealth health() {
    return health;
  }

  int count() {
    return (int) all().count();
  }

  boolean haveRoom() {
    for (FeedSubscription subscription : subscriptions) {
      if (!subscription.reader().hasRoom()) {
        return false;
      }
    }
    Recording current = recording;
    return current == null || current.hasRoom();
  }

  void awaitRoom() {
    for (FeedSubscription subscription : subscriptions) {
      if (!subscription.reader().hasRoom()) {
        subscription.reader().awaitRoom();
      }
    }
    Recording current = recording;
    try {
      if (current != null) {
        current.awaitRoom();
      }
    } catch (InterruptedException e) {
      throw Reader.interrupted(e);
    }
  }

  /** Says that the subscriptions or their layout have changed. */
  void forgetIndex() {
    index = null;
  }

  /**
   * Hands a batch to the subscriptions.
   *
   * @return the lowest CTI that one that was left asleep waits for, or {@link Operator#NO_DEADLINE}
   */
  long offer(Events events, Admission admitted, long bytes) {
    KeyIndex current = index == null ? new KeyIndex(subscriptions) : index;
    // A failure halfway would leave rows of this batch in it.
    index = null;
    current.pick(admitted.batch());
    long now = System.currentTimeMillis();
    long wanted = Operator.NO_DEADLINE;
    for (FeedSubscription subscription : subscriptions) {
      wanted = Math.min(wanted, subscription.offer(events, admitted, bytes, now));
    }
    index = current;
    return wanted;
  }

  void announce(long cti) {
    for (FeedSubscription subscription : subscriptions) {
      subscription.deliver(null, cti, 0);
    }
    followers().forEach(Follower::wake);
  }

  void notice(Problem problem) {
    all().forEach(reader -> reader.notice(problem));
  }

  /** Warns them of what has changed. */
  void setHealth(FeedHealth newHealth, String stream) {
    List<String> news = newHealth.news(health, stream);
    health = newHealth;
    for (String message : news) {
      all().forEach(reader -> reader.warn(message));
      if (recording != null) {
        FeedHealth.log(message);
      }
    }
  }

  private List<Follower> followers() {
    Recording current = recording;
    return current == null ? List.of() : current.followers();
  }

  private Stream<Audience> all() {
    return Stream.<Audience>concat(
            subscriptions.stream().map(FeedSubscription::reader), followers().stream())
        .distinct();
  }
}
