package io.sluice.connectors.format.decode;

import java.io.IOException;

/** A {@link Decoder} that is told each message's topic, which is empty if it has none. */
@FunctionalInterface
public interface TopicDecoder {
  void decode(String topic, byte[] payload) throws IOException;
}
