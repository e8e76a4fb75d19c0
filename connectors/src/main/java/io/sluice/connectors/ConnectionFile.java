package io.sluice.connectors;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SourceType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The connections in a file such as {@code mqtt_source.yaml}, in eKuiper's layout. */
final class ConnectionFile {
  private final SourceType type;
  private final String fileName;
  private final JsonNode sections;

  /** Reads the file, which need not exist. */
  ConnectionFile(SourceType type, Environment environment) {
    this.type = type;
    this.fileName = type.name().toLowerCase(Locale.ROOT) + "_source.yaml";
    this.sections =
        environment
            .configDirectory()
            .map(directory -> directory.resolve(fileName))
            .filter(Files::exists)
            .map(ConnectionFile::read)
            .orElse(MissingNode.getInstance());
  }

  String fileName() {
    return fileName;
  }

  /** The section's own keys. */
  Optional<Options> section(String name) {
    return sections.properties().stream()
        .filter(section -> section.getKey().equalsIgnoreCase(name))
        .findFirst()
        .map(section -> check(section.getKey(), section.getValue()));
  }

  private Options check(String name, JsonNode section) {
    String place = "Section " + name + " of " + fileName + ": ";
    if (!section.isObject() && !section.isNull()) {
      throw invalid(place + "it must hold lines of the form key: value");
    }
    List<Map.Entry<String, String>> entries = new ArrayList<>();
    for (Map.Entry<String, JsonNode> property : section.properties()) {
      String key = property.getKey();
      JsonNode value = property.getValue();
      // Older versions of eKuiper write servers: [address].
      if (key.equalsIgnoreCase("servers") && value.isArray() && value.size() == 1) {
        entries.add(Map.entry("server", value.get(0).asText()));
      } else if (value.isContainerNode()) {
        throw invalid(place + key + " must have a single value");
      } else if (!value.isNull() && !value.asText().isEmpty()) {
        entries.add(Map.entry(key, value.asText()));
      }
    }
    try {
      return Options.of(entries, type.connectionOptions());
    } catch (SluiceException e) {
      throw invalid(place + e.getMessage());
    }
  }

  private static JsonNode read(Path file) {
    try {
      return new YAMLMapper().readTree(file.toFile());
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the line, which may hold a password.
      throw invalid(file + " is not valid YAML near line " + e.getLocation().getLineNr());
    } catch (IOException e) {
      throw invalid(file + " cannot be read: " + e);
    }
  }

  private static SluiceException invalid(String message) {
    return new SluiceException(ErrorCode.INVALID_DEFINITION, message);
  }
}
