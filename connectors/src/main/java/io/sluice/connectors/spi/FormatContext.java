package io.sluice.connectors.spi;

import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;

/** The stream that a {@link Format} is asked to read, or the sink that it is to write. */
public interface FormatContext {
  /** Follows the name of an Avro schema. */
  String AVRO_SUFFIX = ".avsc";

  /** Empty for {@code ()}. */
  List<Field> declaredColumns();

  Options options();

  boolean isStrict();

  /** Whether the {@code TYPE} is {@code file}. */
  boolean readsFiles();

  /** Whether the {@code TYPE} is {@code memory}. */
  default boolean isMemory() {
    return false;
  }

  Environment environment();

  /**
   * The text of a registered schema, on which the stream then depends. It is one of protobuf,
   * unless the name ends in {@link #AVRO_SUFFIX}.
   */
  Optional<String> schema(String name);
}
