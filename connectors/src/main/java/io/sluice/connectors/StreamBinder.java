package io.sluice.connectors;

import io.sluice.connectors.convert.Names;
import io.sluice.connectors.convert.Times;
import io.sluice.connectors.decode.DecodingRules;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks one {@code CREATE STREAM} and finds its source, connection and format. */
final class StreamBinder {
  private final Plugins plugins;
  private final Environment environment;
  private final Definitions definitions;

  StreamBinder(Plugins plugins, Environment environment, Definitions definitions) {
    this.plugins = plugins;
    this.environment = environment;
    this.definitions = definitions;
  }

  private record Connection(Options options, Optional<String> catalogName) {}

  StreamBinding bind(
      List<Field> declared,
      List<Map.Entry<String, String>> entries,
      Collection<? extends Option<?>> furtherKeys) {
    checkNames(declared);
    Optional<SourceType> type = sourceType(StreamOptions.peek(entries, StreamOptions.ALL));
    List<Option<?>> known = new ArrayList<>(StreamOptions.ALL);
    known.addAll(Times.OPTIONS);
    known.addAll(furtherKeys);
    type.ifPresent(source -> known.addAll(source.streamOptions()));
    List<Option<?>> formatKeys = new ArrayList<>();
    plugins.formats().values().forEach(format -> formatKeys.addAll(format.options()));
    Options own = checkKeys(entries, type, known, formatKeys);

    Connection connection =
        type.map(source -> connection(source, own))
            .orElseGet(() -> new Connection(own, Optional.empty()));
    Options options = own.over(connection.options());
    Optional<Source> source = type.map(found -> found.define(options, environment));
    Format format = format(options, type.map(found -> found.defaultFormat(options)).orElse("json"));
    known.addAll(format.options());
    for (Option<?> key : formatKeys) {
      if (own.isGiven(key) && known.stream().noneMatch(other -> other.isNamed(key.name()))) {
        throw own.refuse(key, "it has no meaning for FORMAT='" + format.name() + "'");
      }
    }

    String typeName = type.map(SourceType::name).orElse(StreamOptions.MEMORY);
    Context context = new Context(declared, options, typeName.equals("file"));
    Codec codec = format.define(context);
    List<Field> columns = List.copyOf(declared.isEmpty() ? codec.impliedColumns() : declared);
    checkNames(columns);
    return new StreamBinding(
        new StreamBinding.Origin(
            typeName,
            format.name(),
            own,
            connection.catalogName(),
            context.schemas.usedFromCatalog()),
        new DecodingRules(columns, context.isStrict(), Set.of(), new Times(options)),
        source,
        codec,
        environment.maxMessageSize());
  }

  private Optional<SourceType> sourceType(Options options) {
    String name = options.get(StreamOptions.TYPE);
    if (name.equalsIgnoreCase(StreamOptions.MEMORY)) {
      return Optional.empty();
    }
    SourceType type = plugins.sources().get(name);
    if (type == null) {
      throw options.refuse(
          StreamOptions.TYPE,
          StreamOptions.oneOf(plugins.sources().keySet(), StreamOptions.MEMORY));
    }
    return Optional.of(type);
  }

  private static Options checkKeys(
      List<Map.Entry<String, String>> entries,
      Optional<SourceType> type,
      List<Option<?>> known,
      List<Option<?>> formatKeys) {
    List<Option<?>> all = new ArrayList<>(known);
    all.addAll(formatKeys);
    return checkKeys(entries, all, type.map(SourceType::connectionOptions).orElse(List.of()));
  }

  static Options checkKeys(
      List<Map.Entry<String, String>> entries,
      List<Option<?>> all,
      List<Option<?>> connectionKeys) {
    for (Option<?> key : connectionKeys) {
      if (entries.stream().anyMatch(entry -> key.isNamed(entry.getKey()))
          && all.stream().noneMatch(other -> other.isNamed(key.name()))) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The key "
                + key.name()
                + " belongs to a connection; give it in CREATE CONNECTION, and name that with"
                + " CONF_KEY");
      }
    }
    return Options.of(entries, all);
  }

  private Connection connection(SourceType type, Options options) {
    String name = options.get(StreamOptions.CONF_KEY);
    boolean isDefault = name.isEmpty() || name.equalsIgnoreCase(StreamOptions.DEFAULT_CONNECTION);
    Optional<ConnectionDefinition> created =
        definitions.connection(isDefault ? StreamOptions.DEFAULT_CONNECTION : name);
    if (created.isPresent() && created.get().type().equals(type.name())) {
      return new Connection(created.get().options(), Optional.of(created.get().name()));
    }
    if (created.isPresent() && !isDefault) {
      throw options.refuse(
          StreamOptions.CONF_KEY,
          "that connection has TYPE='%s', and the stream has TYPE='%s'"
              .formatted(created.get().type(), type.name()));
    }
    ConnectionFile file = new ConnectionFile(type, environment);
    Options base =
        file.section(StreamOptions.DEFAULT_CONNECTION).orElse(Options.of(List.of(), List.of()));
    if (isDefault) {
      return new Connection(flags(type).over(base), Optional.empty());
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
    return new Connection(section.over(base), Optional.empty());
  }

  /** What the command line says about the default connection, which wins over the file. */
  private Options flags(SourceType type) {
    List<Map.Entry<String, String>> entries =
        environment.defaultMqttServer().filter(server -> type.name().equals("mqtt")).stream()
            .map(server -> Map.entry("SERVER", server))
            .toList();
    try {
      return Options.of(entries, type.connectionOptions());
    } catch (SluiceException e) {
      throw new SluiceException(e.code(), "--mqtt: " + e.getMessage());
    }
  }

  private Format format(Options options, String defaultName) {
    String name = options.find(StreamOptions.FORMAT).orElse(defaultName);
    boolean custom = name.equalsIgnoreCase(StreamOptions.CUSTOM);
    Format format = plugins.formats().get(custom ? options.get(Format.SCHEMAID) : name);
    if (format == null && custom) {
      throw options.refuse(
          Format.SCHEMAID,
          "no jar in plugins/ in --config-dir has that custom format; "
              + StreamOptions.oneOf(plugins.formats().keySet()));
    }
    if (format == null) {
      throw options.refuse(
          StreamOptions.FORMAT,
          StreamOptions.oneOf(plugins.formats().keySet(), StreamOptions.CUSTOM));
    }
    if (!custom
        && !options.find(Format.SCHEMAID).orElse("").isEmpty()
        && !format.options().contains(Format.SCHEMAID)) {
      throw options.refuse(
          Format.SCHEMAID, "it needs FORMAT='protobuf' or FORMAT='custom', not '" + name + "'");
    }
    return format;
  }

  static void checkNames(List<Field> fields) {
    Set<String> names = new HashSet<>();
    for (Field field : fields) {
      if (!names.add(Names.fold(field.name()))) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "Duplicate name "
                + field.name()
                + ": the names of fields must differ in more than case");
      }
      checkNames(field.type().fields());
    }
  }

  private final class Context implements FormatContext {
    private final List<Field> declared;
    private final Options options;
    private final boolean readsFiles;
    private final SchemaLookup schemas = new SchemaLookup(definitions, environment);

    Context(List<Field> declared, Options options, boolean readsFiles) {
      this.declared = List.copyOf(declared);
      this.options = options;
      this.readsFiles = readsFiles;
    }

    @Override
    public List<Field> declaredColumns() {
      return declared;
    }

    @Override
    public Options options() {
      return options;
    }

    @Override
    public boolean isStrict() {
      return options.get(StreamOptions.STRICT_VALIDATION);
    }

    @Override
    public boolean readsFiles() {
      return readsFiles;
    }

    @Override
    public Environment environment() {
      return environment;
    }

    @Override
    public Optional<String> schema(String name) {
      return schemas.text(name);
    }
  }
}
