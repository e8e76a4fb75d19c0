package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds what {@code FORMAT} and {@code SCHEMAID} name. */
record FormatLookup(Map<String, Format> formats) {
  /** The keys of all formats. */
  List<Option<?>> keys() {
    return formats.values().stream().flatMap(format -> format.options().stream()).toList();
  }

  Format find(Options options, String defaultName) {
    String name = options.find(StreamOptions.FORMAT).orElse(defaultName);
    boolean custom = name.equalsIgnoreCase(StreamOptions.CUSTOM);
    Format format = formats.get(custom ? options.get(Format.SCHEMAID) : name);
    if (format == null && custom) {
      throw options.refuse(
          Format.SCHEMAID,
          "no jar in plugins/ in --config-dir has that custom format; "
              + StreamOptions.oneOf(formats.keySet()));
    }
    if (format == null) {
      throw options.refuse(
          StreamOptions.FORMAT, StreamOptions.oneOf(formats.keySet(), StreamOptions.CUSTOM));
    }
    if (!custom
        && !options.find(Format.SCHEMAID).orElse("").isEmpty()
        && !format.options().contains(Format.SCHEMAID)) {
      throw options.refuse(
          Format.SCHEMAID, "it needs FORMAT='protobuf' or FORMAT='custom', not '" + name + "'");
    }
    return format;
  }

  /** Refuses the keys of other formats, unless they are known for another reason. */
  void checkKeys(Format format, Options own, List<Option<?>> known) {
    for (Option<?> key : keys()) {
      if (own.isGiven(key)
          && Stream.concat(known.stream(), format.options().stream())
              .noneMatch(other -> other.isNamed(key.name()))) {
        throw own.refuse(key, "it has no meaning for FORMAT='" + format.name() + "'");
      }
    }
  }
}
