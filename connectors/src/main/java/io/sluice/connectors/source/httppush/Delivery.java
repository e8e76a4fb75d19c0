package io.sluice.connectors.source.httppush;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What became of a pushed body.
 *
 * @param refusal completes, within a bounded time, once the sender may be answered: with nothing if
 *     each journalled stream on the path has the body on disk, and else with the reason why not
 */
public record Delivery(Kind kind, CompletableFuture<Optional<String>> refusal) {
  public enum Kind {
    /** The running instances on the path were given it. */
    ACCEPTED,
    /** No running query reads the path. */
    NO_LISTENER,
    /** It is over {@code --max-message-size}; the instances on the path are told. */
    TOO_LARGE
  }

  /** A delivery that waits for no disk. */
  public static Delivery of(Kind kind) {
    return new Delivery(kind, CompletableFuture.completedFuture(Optional.empty()));
  }
}
