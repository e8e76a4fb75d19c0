package io.sluice.gateway.http;

import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the requests that are not answered yet. */
final class UnsentAnswers {
  private static final Logger LOG = LoggerFactory.getLogger(UnsentAnswers.class);
  private static final long LAST_ANSWERS_MILLIS = 1_000;

  /** Has a party for each, and one for the stop. */
  private final Phaser parties = new Phaser(1);

  void add() {
    parties.register();
  }

  void remove() {
    parties.arriveAndDeregister();
  }

  /** Gives the answers that are on their way a moment to leave, before the server stops. */
  void await() {
    try {
      parties.awaitAdvanceInterruptibly(
          parties.arrive(), LAST_ANSWERS_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (TimeoutException e) {
      LOG.debug("Stopping with answers unsent; their clients will find the gateway gone", e);
    }
  }
}
