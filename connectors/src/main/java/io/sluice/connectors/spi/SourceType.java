package io.sluice.connectors.spi;

import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.ServiceLoader;

/**
 * A value of {@code TYPE}. It is found by {@link ServiceLoader}, once for each gateway, and is
 * called from any thread. It refuses a definition by throwing a {@link SluiceException}.
 */
public interface SourceType {
  /**
   * Readers see only the scheme and host of it, unless the type lists {@code DATASOURCE.visible()}.
   */
  Option<String> DATASOURCE =
      Option.text("DATASOURCE", "It names the topic, file or URL path to read.").address();

  /** The name, which is matched ignoring case. */
  String name();

  /** The keys that a stream of this type may give, beside those of every stream. */
  default List<Option<?>> streamOptions() {
    return List.of();
  }

  /** The keys of a connection of this type. For a key in both lists the stream's value wins. */
  default List<Option<?>> connectionOptions() {
    return List.of();
  }

  /** Checks what single keys cannot show, when a connection is created. Opens nothing. */
  default void checkConnection(Options options, Environment environment) {}

  /** The {@code FORMAT} of a stream that gives none. */
  default String defaultFormat(Options options) {
    return "json";
  }

  /**
   * Checks a stream's definition. Opens nothing.
   *
   * @param options the stream's, over those of its connection
   */
  Source define(Options options, Environment environment);
}
