package io.sluice.connectors.spi;

import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;

/** The stream that a {@link Format} is asked to read, or the sink that it is to write. */
public interface FormatContext {
  /** Empty for {@code ()}. */
  List<Field> declaredColumns();

  Options options();

  boolean isStrict();

  /** Whether the {@code TYPE} is {@code file}. */
  boolean readsFiles();

  Environment environment();

  /** The text of a registered protobuf schema, on which the stream then depends. */
  Optional<String> schema(String name);
}
