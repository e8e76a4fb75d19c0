package io.sluice.connectors.binding;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.core.convert.Names;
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
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The connections in a file such as {@code mqtt_source.yaml}, in eKuiper's layout. */
final class ConnectionFile {
  /** Keys that tune eKuiper's insides and change no event. */
  private static final Set<String> IGNORED = Set.of("bufferlength", "useint64forwholenumber");

  private final List<Option<?>> keys;
  private final String fileName;
  private final Map<String, Map<String, @Nullable String>> sections =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Reads the file, which need not exist. */
  ConnectionFile(String type, List<Option<?>> keys, Environment environment) {
    this.keys = keys;
    this.fileName = type.toLowerCase(Locale.ROOT) + "_source.yaml";
    environment
        .configDirectory()
        .map(directory -> directory.resolve(fileName))
        .filter(Files::exists)
        .ifPresent(this::read);
  }

  String fileName() {
    return fileName;
  }

  /** The section's own keys. */
  Optional<Options> section(String name) {
    return Optional.ofNullable(sections.get(name)).map(section -> check(name, section));
  }

  private Options check(String name, Map<String, @Nullable String> section) {
    List<Map.Entry<String, String>> entries = new ArrayList<>();
    section.forEach(
        (key, value) -> {
          if (value != null && !value.isEmpty() && !IGNORED.contains(Names.fold(key))) {
            // Older versions of eKuiper write servers: [address].
            entries.add(Map.entry(key.equalsIgnoreCase("servers") ? "server" : key, value));
          }
        });
    try {
      return Options.of(entries, keys);
    } catch (SluiceException e) {
      throw invalid("Section " + name + " of " + fileName + ": " + e.getMessage());
    }
  }

  // Every value is read as text, so that a password such as 0123 or yes stays as it was written.
  private void read(Path file) {
    YAMLMapper mapper =
        YAMLMapper.builder().enable(DeserializationFeature.UNWRAP_SINGLE_VALUE_ARRAYS).build();
    try (JsonParser parser = mapper.createParser(file.toFile())) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        mapper
            .readValue(
                parser,
                new TypeReference<Map<String, @Nullable Map<String, @Nullable String>>>() {})
            .forEach((name, section) -> sections.put(name, section == null ? Map.of() : section));
      } else if (parser.hasCurrentToken() && !parser.getText().isEmpty()) {
        throw malformed(file, parser.currentLocation().getLineNr());
      }
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the line, which may hold a password.
      throw malformed(file, e.getLocation() == null ? 1 : e.getLocation().getLineNr());
    } catch (IOException e) {
      throw invalid(file + " cannot be read: " + e);
    }
  }

  private static SluiceException malformed(Path file, int line) {
    return invalid(
        "%s, near line %d: it must be YAML in which each section holds lines of key: one value"
            .formatted(file, line));
  }

  private static SluiceException invalid(String message) {
    return new SluiceException(ErrorCode.INVALID_DEFINITION, message);
  }
}
