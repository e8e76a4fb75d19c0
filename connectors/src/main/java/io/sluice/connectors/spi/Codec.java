package io.sluice.connectors.spi;

import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;

/** How one stream's payloads are read. Immutable. */
public interface Codec {
  /** The columns of a stream that declares none. With none here either, it is schemaless. */
  default List<Field> impliedColumns() {
    return List.of();
  }

  /** A decoder that writes to the given writer, and that one thread uses at a time. */
  Decoder newDecoder(RowWriter writer);

  /** How a file is cut into messages. With none, each line is one. */
  default Optional<Splitter> splitter() {
    return Optional.empty();
  }
}
