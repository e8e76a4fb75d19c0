package io.sluice.connectors.source.httppush;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Inbox;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One running instance on a path. */
final class PushReceiver {
  /** How long the sender to a journalled stream waits for room, and then for the disk. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Optional<String> TOO_SLOW =
      Optional.of("The stream did not store it in time");
  private static final Optional<String> CLOSED = Optional.of("The stream was closed");

  private final Inbox inbox = new Inbox();
  private final boolean journalled;
  private final Map<Message, CompletableFuture<Optional<String>>> unanswered =
      new ConcurrentHashMap<>();

  /** Once one sender has waited for room in vain, those in line behind it need not. */
  private volatile boolean stuck;

  PushReceiver(boolean journalled) {
    this.journalled = journalled;
  }

  /** Gives a message, which is a rejected one if there is a reason. */
  @SuppressWarnings("FutureReturnValueIgnored") // They only complete or forget the answer.
  Delivery give(String reason, Message message) throws InterruptedException {
    if (!journalled) {
      return Delivery.of(
          inbox.putRejected(reason, message) ? Delivery.Kind.ACCEPTED : Delivery.Kind.NO_LISTENER);
    }
    CompletableFuture<Optional<String>> answer = new CompletableFuture<>();
    Message answerable =
        message
            .withAcknowledgement(() -> answer.complete(Optional.empty()))
            .withRefusal(why -> answer.complete(Optional.of(why)));
    boolean taken = inbox.offer(reason, answerable, stuck ? Duration.ZERO : PATIENCE);
    stuck = !taken;
    unanswered.put(answerable, answer);
    answer.thenRun(() -> unanswered.remove(answerable));
    if (inbox.isClosed()) {
      answer.complete(CLOSED);
    }
    answer.completeOnTimeout(TOO_SLOW, taken ? PATIENCE.toMillis() : 0, TimeUnit.MILLISECONDS);
    return new Delivery(Delivery.Kind.ACCEPTED, answer);
  }

  /** Runs until it is interrupted. */
  void deliverTo(SourceListener listener) throws InterruptedException {
    try {
      inbox.deliverTo(listener);
    } finally {
      inbox.close();
      unanswered.values().forEach(answer -> answer.complete(CLOSED));
    }
  }
}
