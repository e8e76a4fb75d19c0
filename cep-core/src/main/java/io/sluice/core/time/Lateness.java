package io.sluice.core.time;

import io.sluice.core.text.Units;
import java.time.Instant;
import java.util.function.Supplier;

/**
 * Why an event's time is before the CTI, and what would have helped.
 *
 * @param delay the CTI_DELAY that would have kept it
 */
public record Lateness(long time, long cti, long delay, Cause cause) implements Supplier<String> {
  /** What moved the CTI past it. Stored by name. */
  public enum Cause {
    EVENTS,
    IDLE_TIMEOUT,
    ADVANCE
  }

  @Override
  public String get() {
    String remedy = "CTI_DELAY='" + Units.DURATION.format(delay) + "' would have kept it";
    return "The event at %s is late, as the CTI is at %s; %s"
        .formatted(
            Instant.ofEpochMilli(time),
            Instant.ofEpochMilli(cti),
            switch (cause) {
              case EVENTS -> remedy;
              case IDLE_TIMEOUT -> "IDLE_TIMEOUT moved it there, and " + remedy;
              case ADVANCE -> "ADVANCE STREAM has passed it";
            });
  }
}
