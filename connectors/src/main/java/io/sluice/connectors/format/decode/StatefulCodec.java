package io.sluice.connectors.format.decode;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.function.Function;

/**
 * A codec whose messages refer to earlier ones, as Sparkplug's aliases do to births. A message that
 * changes what later ones mean does not depend on the state, and so can be decoded again.
 */
public interface StatefulCodec extends Codec {
  boolean changesState(String topic);

  TopicDecoder newDecoder(RowWriter writer, DecoderState state);

  @Override
  default Decoder newDecoder(RowWriter writer) {
    TopicDecoder decoder = newDecoder(writer, new DecoderState());
    return payload -> decoder.decode("", new Message(payload, List.of()));
  }

  /** Reads the topic from messages that have these fields of metadata. */
  static Function<Message, String> topics(List<Field> metadata) {
    int index = metadata.stream().map(Field::name).toList().indexOf("topic");
    return message ->
        index >= 0
                && index < message.metadata().size()
                && message.metadata().get(index) instanceof String topic
            ? topic
            : "";
  }
}
