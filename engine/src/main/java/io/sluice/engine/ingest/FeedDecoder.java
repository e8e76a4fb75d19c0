package io.sluice.engine.ingest;

import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.DecoderState;
import io.sluice.connectors.spi.Message;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.log.UnseenFields;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes a feed's messages for one layout, and stores what they teach. Guarded by the feed. */
final class FeedDecoder {
  private final long stream;
  private final @Nullable DecoderStates states;
  private final BatchDecoder decoder;

  FeedDecoder(BaseStream stream, Layout layout, boolean journalled, DecoderStates all) {
    this.stream = stream.id();
    this.states = journalled && stream.binding().isStateful() ? all : null;
    this.decoder = layout.newDecoder(states == null ? new DecoderState() : states.of(stream.id()));
  }

  /** Where the source goes on after these messages. */
  static Map<String, String> offsetsAfter(List<Message> messages) {
    Map<String, String> offsets = new HashMap<>();
    for (Message message : messages) {
      message
          .position()
          .ifPresent(position -> offsets.put(position.partition(), position.offset()));
    }
    return offsets;
  }

  DecodedBatch decode(List<Message> messages) {
    DecodedBatch decoded = decoder.decode(messages);
    if (states != null) {
      states.save(stream);
    }
    return decoded;
  }

  /** Tells a query's scan which names the messages so far have had. */
  void tell(UnseenFields unseen, int newMessages) {
    unseen.saw(newMessages, decoder);
  }
}
