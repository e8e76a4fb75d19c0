package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds what {@code CONF_KEY} names, in the catalog and then in the config directory.
 *
 * @param user the kind of object that names it, for errors
 */
record ConnectionLookup(String user, Definitions definitions, Environment environment) {
  record Found(Options options, Optional<String> catalogName) {}

  Found find(String type, List<Option<?>> keys, Options options) {
    String name = options.get(StreamOptions.CONF_KEY);
    boolean isDefault = name.isEmpty() || name.equalsIgnoreCase(StreamOptions.DEFAULT_CONNECTION);
    Optional<ConnectionDefinition> created =
        definitions.connection(isDefault ? StreamOptions.DEFAULT_CONNECTION : name);
    if (created.isPresent() && created.get().type().equals(type)) {
      return new Found(created.get().options(), Optional.of(created.get().name()));
    }
    if (created.isPresent() && !isDefault) {
      throw options.refuse(
          StreamOptions.CONF_KEY,
          "that connection has TYPE='%s', and the %s has TYPE='%s'"
              .formatted(created.get().type(), user, type));
    }
    ConnectionFile file = new ConnectionFile(type, keys, environment);
    Options base =
        file.section(StreamOptions.DEFAULT_CONNECTION).orElse(Options.of(List.of(), List.of()));
    if (isDefault) {
      return new Found(flags(type, keys).over(base), Optional.empty());
    }
    Options section =
        file.section(name)
            .orElseThrow(
                () ->
                    options.refuse(
                        StreamOptions.CONF_KEY,
                        "there is no such connection; make it with CREATE CONNECTION, or as a"
                            + " section of "
                            + file.fileName()
                            + " in --config-dir"));
    return new Found(section.over(base), Optional.empty());
  }

  /** What the command line says about the default connection, which wins over the file. */
  private Options flags(String type, List<Option<?>> keys) {
    List<Map.Entry<String, String>> entries =
        environment.defaultMqttServer().filter(server -> type.equals("mqtt")).stream()
            .map(server -> Map.entry("SERVER", server))
            .toList();
    try {
      return Options.of(entries, keys);
    } catch (SluiceException e) {
      throw new SluiceException(e.code(), "--mqtt: " + e.getMessage());
    }
  }
}
