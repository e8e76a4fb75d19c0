package io.sluice.connectors.binding;

import io.sluice.connectors.format.json.JsonFormat;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Tells the raw payloads that are inserted into a replaced stream from the JSON documents that an
 * INSERT of fields makes. A decoder sees only the bytes, so they are known by their identity.
 */
final class InsertedPayloads {
  private static final Set<Object> RAW =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private InsertedPayloads() {}

  static void add(byte[] payload) {
    RAW.add(payload);
  }

  static boolean contains(byte[] payload) {
    return RAW.contains(payload);
  }

  /** Reads the raw payloads in a stream's format, and all others as JSON. */
  static Codec readBy(Codec format) {
    return writer -> {
      Decoder raw = format.newDecoder(writer);
      Decoder documents = JsonFormat.DOCUMENTS.newDecoder(writer);
      return payload -> (contains(payload) ? raw : documents).decode(payload);
    };
  }
}
