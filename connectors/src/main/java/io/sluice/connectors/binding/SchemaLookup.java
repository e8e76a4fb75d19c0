package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.support.ConfigFiles;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds schemas in the catalog and then in the config directory, and notes which were needed. */
final class SchemaLookup {
  private final Definitions definitions;
  private final Environment environment;
  private final Map<String, String> texts = new ConcurrentHashMap<>();
  private final Set<String> usedFromCatalog = new LinkedHashSet<>();

  SchemaLookup(Definitions definitions, Environment environment) {
    this.definitions = definitions;
    this.environment = environment;
  }

  Optional<String> text(String asked) {
    boolean avro = asked.endsWith(FormatContext.AVRO_SUFFIX);
    String name =
        avro ? asked.substring(0, asked.length() - FormatContext.AVRO_SUFFIX.length()) : asked;
    Optional<SchemaDefinition> created = definitions.schema(name);
    created.ifPresent(schema -> usedFromCatalog.add(schema.name()));
    Optional<String> text =
        created
            .map(SchemaDefinition::text)
            .or(
                () ->
                    avro
                        ? fromFile(name, "avro", asked)
                        : fromFile(name, "protobuf", name + ".proto"));
    text.ifPresent(found -> texts.put(name, found));
    return text;
  }

  /** All that it has found, by the names that were asked for. */
  Map<String, String> texts() {
    return new TreeMap<>(texts);
  }

  List<String> usedFromCatalog() {
    return List.copyOf(usedFromCatalog);
  }

  private Optional<String> fromFile(String name, String folder, String fileName) {
    Optional<Path> directory =
        environment
            .configDirectory()
            .map(config -> config.resolve("schemas").resolve(folder))
            .filter(Files::isDirectory);
    if (directory.isEmpty()) {
      return Optional.empty();
    }
    // Listing ignores case as SQL does, and keeps a name from reaching outside the directory.
    try (Stream<Path> files = Files.list(directory.get())) {
      Optional<Path> file =
          files
              .filter(path -> path.getFileName().toString().equalsIgnoreCase(fileName))
              .min(Comparator.naturalOrder());
      if (file.isEmpty()) {
        return Optional.empty();
      }
      Optional<String> objection =
          ConfigFiles.privateFiles(environment)
              .objectionToRows(file.get().toAbsolutePath(), directory.get());
      if (objection.isPresent()) {
        throw new IOException(objection.get());
      }
      return Optional.of(new String(Files.readAllBytes(file.get()), StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, "The schema " + name + " cannot be read: " + e, e);
    }
  }
}
