package io.sluice.connectors.spi;

import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * A value of {@code TYPE} in {@code CREATE SINK}. It is found by {@link ServiceLoader}, once for
 * each gateway, and is called from any thread. It refuses a definition by throwing a {@link
 * SluiceException}.
 */
public interface SinkType {
  /**
   * Readers see only the scheme and host of it, unless the type lists {@code DATASOURCE.visible()}.
   */
  Option<String> DATASOURCE =
      Option.text("DATASOURCE", "It names the topic, table, file or URL to write to.").address();

  /** A type that can replace and delete rows lists this among its keys. */
  Option<String> KEY =
      Option.text("KEY", "The columns that identify a row, between commas.").visible();

  /** A key of every sink. */
  Option<Boolean> SEND_ERROR =
      Option.flag("SEND_ERROR", "Whether row errors are written too.").withDefault("false");

  /** The name, which is matched ignoring case. */
  String name();

  /** The keys that a sink of this type may give, beside those of every sink. */
  default List<Option<?>> sinkOptions() {
    return List.of();
  }

  /**
   * The keys of a connection of this type. A source type or table type of the same name shares its
   * connections, and must list the same keys.
   */
  default List<Option<?>> connectionOptions() {
    return List.of();
  }

  /** Checks what single keys cannot show, when a connection is created. Opens nothing. */
  default void checkConnection(Options connection, Environment environment) {}

  /** The {@code FORMAT} of a sink that gives none. Empty if it stores columns and not payloads. */
  default Optional<String> defaultFormat(Options options) {
    return Optional.of("json");
  }

  /** Checks a sink's definition. Opens nothing. */
  Sink define(SinkContext context);
}
