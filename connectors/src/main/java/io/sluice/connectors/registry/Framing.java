package io.sluice.connectors.registry;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.FormatContext;
import java.util.Arrays;

/** What one format puts behind the registry's header, and how its schemas are written there. */
interface Framing {
  /** A zero byte, and the schema's id in four. */
  int HEADER_BYTES = 5;

  /** The schema of a query's rows, and the encoder of what follows the header. */
  record Writing(SchemaText schema, Encoder body) {}

  /** Reads payloads with their headers. */
  Codec codec(FormatContext context, SchemaRegistry registry);

  Writing writing(FormatContext context);

  static boolean hasHeader(byte[] payload) {
    return payload.length >= HEADER_BYTES && payload[0] == 0;
  }

  static byte[] withoutHeader(byte[] payload) {
    return Arrays.copyOfRange(payload, HEADER_BYTES, payload.length);
  }
}
