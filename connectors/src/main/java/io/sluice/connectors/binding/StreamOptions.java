package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SourceType;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The keys that every stream has. */
final class StreamOptions {
  static final String MEMORY = "memory";
  static final String CUSTOM = "custom";
  static final String DEFAULT_CONNECTION = "default";

  static final Option<String> TYPE =
      Option.text("TYPE", "The kind of source.").visible().withDefault("mqtt");
  static final Option<String> FORMAT = Option.text("FORMAT", "How payloads are encoded.").visible();
  static final Option<Boolean> STRICT_VALIDATION =
      Option.flag("STRICT_VALIDATION", "Whether a message must match the columns exactly.")
          .withDefault("false");
  static final Option<String> CONF_KEY =
      Option.text("CONF_KEY", "The name of a connection.")
          .visible()
          .withDefault(DEFAULT_CONNECTION);

  static final List<Option<?>> ALL =
      List.of(TYPE, SourceType.DATASOURCE, FORMAT, Format.SCHEMAID, STRICT_VALIDATION, CONF_KEY);

  private StreamOptions() {}

  /** Only the given keys of a list, for those that decide which others are known. */
  static Options peek(List<Map.Entry<String, String>> entries, List<Option<?>> keys) {
    return Options.of(
        entries.stream()
            .filter(entry -> keys.stream().anyMatch(key -> key.isNamed(entry.getKey())))
            .toList(),
        keys);
  }

  static String oneOf(Collection<String> names, String... more) {
    Set<String> all = new TreeSet<>(names);
    all.addAll(List.of(more));
    return "it must be one of " + String.join(", ", all);
  }
}
