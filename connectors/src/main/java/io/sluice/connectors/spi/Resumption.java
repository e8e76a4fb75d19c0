package io.sluice.connectors.spi;

import java.util.Map;

/**
 * What the gateway remembers of a journalled stream.
 *
 * @param identity unique to the stream, and the same after a restart
 * @param offsets the last stored offset of each partition; empty at first
 */
public record Resumption(String identity, Map<String, String> offsets) {
  public Resumption {
    offsets = Map.copyOf(offsets);
  }
}
