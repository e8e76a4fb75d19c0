package io.sluice.connectors.spi;

import io.sluice.core.time.WallClock;
import java.time.Instant;
import java.util.Optional;

/**
 * A time in which a source may have missed messages.
 *
 * @param from empty for the arrival of the stream's last event, which the gateway knows also after
 *     a restart
 * @param cause completes "events may be missing, as ..."
 */
public record Gap(Optional<Instant> from, Instant to, String cause) {
  /** One that began after the stream's last event, and ends now. */
  public static Gap sinceLastEvent(String cause) {
    return new Gap(Optional.empty(), Instant.ofEpochMilli(WallClock.SYSTEM.millis()), cause);
  }
}
