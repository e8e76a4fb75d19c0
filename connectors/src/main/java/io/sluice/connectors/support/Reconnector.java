package io.sluice.connectors.support;

import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.spi.SluiceException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Keeps a source connected: when its link is lost, opens another, with growing pauses. */
public final class Reconnector {

  /** One connection, from its opening until it is lost. */
  public interface Link extends AutoCloseable {
    /** Gives the listener each message until the link is lost, and returns why it was. */
    String deliverTo(SourceListener listener) throws InterruptedException;

    /** Why what was sent since the last link may be missing, unless the other side has kept it. */
    default Optional<String> gap() {
      return Optional.empty();
    }

    @Override
    void close();
  }

  private final Supplier<Link> opener;
  private final Backoff pauses = new Backoff();

  /** Whether the next attempt is made at once, before a queue at the other side can fill. */
  private boolean eager = true;

  /** The opener throws a {@link SluiceException} while the other side is unavailable. */
  public Reconnector(Supplier<Link> opener) {
    this.opener = opener;
  }

  /** Runs until it is interrupted, starting with a link that is open. */
  public void run(Link first, SourceListener listener) throws InterruptedException {
    run(first, false, listener);
  }

  /** As {@link #run(Link, SourceListener)}; {@code interrupted} as in a {@code Resumption}. */
  public void run(Link first, boolean interrupted, SourceListener listener)
      throws InterruptedException {
    String reason;
    try (first) {
      if (interrupted) {
        reportGap(first, listener);
      }
      reason = deliver(first, listener);
    }
    while (true) {
      listener.onDisconnected(reason);
      try (Link link = reopen()) {
        reportGap(link, listener);
        listener.onReconnected();
        reason = deliver(link, listener);
      }
    }
  }

  private static void reportGap(Link link, SourceListener listener) throws InterruptedException {
    Optional<String> cause = link.gap();
    if (cause.isPresent()) {
      listener.onGap(Gap.sinceLastEvent(cause.get()));
    }
  }

  private String deliver(Link link, SourceListener listener) throws InterruptedException {
    long start = System.nanoTime();
    String reason = link.deliverTo(listener);
    // A peer that accepts and then drops the link at once is given ever more time, too.
    if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) > Backoff.LONGEST_MILLIS) {
      pauses.reset();
      eager = true;
    }
    return reason;
  }

  private Link reopen() throws InterruptedException {
    while (true) {
      Thread.sleep(eager ? 0 : pauses.nextMillis());
      eager = false;
      try {
        return opener.get();
      } catch (SluiceException stillUnavailable) {
        LoggerFactory.getLogger(Reconnector.class).debug(stillUnavailable.getMessage());
      }
    }
  }
}
