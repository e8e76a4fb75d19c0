package io.sluice.connectors.spi;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What the gateway remembers of a journalled stream.
 *
 * @param identity unique to the stream, and the same after a restart. Only for a take-over or a
 *     move can it be empty, if the stream was not journalled.
 * @param offsets the last stored offset of each partition; empty at first
 * @param interruptedAt if the stream was reading the source before, when its last event arrived.
 *     What the source has not kept since is a {@link Gap}.
 */
public record Resumption(
    String identity, Map<String, String> offsets, Optional<Instant> interruptedAt) {
  public Resumption {
    offsets = Map.copyOf(offsets);
  }

  /** One that was interrupted if it has offsets. */
  public Resumption(String identity, Map<String, String> offsets) {
    this(identity, offsets, offsets.isEmpty() ? Optional.empty() : Optional.of(Instant.EPOCH));
  }

  public boolean interrupted() {
    return interruptedAt.isPresent();
  }
}
