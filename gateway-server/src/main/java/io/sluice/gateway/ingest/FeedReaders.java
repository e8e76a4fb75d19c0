package io.sluice.gateway.ingest;

import io.sluice.gateway.problem.Problem;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queries on one feed, whether it hands them events or they follow its log, and what they are
 * told.
 */
final class FeedReaders {
  private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
  private volatile @Nullable Recording recording;
  private volatile FeedHealth health = FeedHealth.WELL;

  /** A live list. */
  List<Subscription> subscriptions() {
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
    for (Subscription subscription : subscriptions) {
      if (!subscription.reader().hasRoom()) {
        return false;
      }
    }
    Recording current = recording;
    return current == null || current.hasRoom();
  }

  void awaitRoom() {
    subscriptions.forEach(subscription -> subscription.reader().awaitRoom());
    Recording current = recording;
    try {
      if (current != null) {
        current.awaitRoom();
      }
    } catch (InterruptedException e) {
      throw Reader.interrupted(e);
    }
  }

  void announce(long cti) {
    for (Subscription subscription : subscriptions) {
      subscription.reader().deliver(subscription, null, cti, 0);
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
            subscriptions.stream().map(Subscription::reader), followers().stream())
        .distinct();
  }
}
