package io.sluice.connectors.binding;

import io.sluice.connectors.registry.RegistryFormat;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.support.Decompression;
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
          Format.SCHEMAID,
          "it needs FORMAT='protobuf', FORMAT='avro' or FORMAT='custom', not '" + name + "'");
    }
    Format framed = RegistryFormat.of(format, options);
    if (framed instanceof RegistryFormat && options.get(SinkType.SEND_ERROR)) {
      throw options.refuse(
          SinkType.SEND_ERROR,
          "an error is no row of the registered schema; write sys.errors to a sink of its own, or"
              + " add SCHEMA_REGISTRY=false");
    }
    if (framed instanceof RegistryFormat
        && options.find(Decompression.OPTION).orElse(Decompression.NONE) != Decompression.NONE) {
      throw options.refuse(
          Decompression.OPTION,
          "a payload with the schema registry's header is not compressed; for a topic without it,"
              + " add SCHEMA_REGISTRY=false");
    }
    return framed;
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
