package io.sluice.connectors.format.decode;

import io.sluice.connectors.spi.Message;
import java.io.IOException;

/** A {@link Decoder} that is told each message's topic, which is empty if it has none. */
@FunctionalInterface
public interface TopicDecoder {
  void decode(String topic, Message message) throws IOException;
}
