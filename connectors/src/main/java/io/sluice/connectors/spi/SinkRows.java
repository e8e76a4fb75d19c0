package io.sluice.connectors.spi;

import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows that one query gives to a sink. */
public interface SinkRows {
  List<Field> columns();

  /** The indexes of the columns that {@link SinkType#KEY} names; empty without it. */
  List<Integer> keyColumns();

  /** The values of a row's key columns. */
  default List<@Nullable Object> key(Change change) {
    return keyColumns().stream().<@Nullable Object>map(change.values()::get).toList();
  }

  /** Writes the rows in the sink's format. Only a type with a format may ask for it. */
  Encoder encoder();

  /** Absent where nothing outlasts a crash: with no data directory, and on a cluster. */
  default Optional<IntentLog> intents() {
    return Optional.empty();
  }
}
