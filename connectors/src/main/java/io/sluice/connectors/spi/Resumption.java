package io.sluice.connectors.spi;

import java.util.Map;

/**
 * What the gateway remembers of a journalled stream.
 *
 * @param identity unique to the stream, and the same after a restart
 * @param offsets the last stored offset of each partition; empty at first
 * @param interrupted whether the stream was reading the source before, so that what the source has
 *     not kept since is a {@link Gap}
 */
public record Resumption(String identity, Map<String, String> offsets, boolean interrupted) {
  public Resumption {
    offsets = Map.copyOf(offsets);
  }

  /** One that was interrupted if it has offsets. */
  public Resumption(String identity, Map<String, String> offsets) {
    this(identity, offsets, !offsets.isEmpty());
  }
}
