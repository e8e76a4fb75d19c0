package io.sluice.connectors.binding;

import io.sluice.connectors.format.decode.DecodingRules;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.support.Decompression;
import io.sluice.connectors.support.TimeOptions;
import io.sluice.core.convert.Names;
import io.sluice.core.convert.Times;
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
import java.util.stream.Stream;

/** Checks one {@code CREATE STREAM} and finds its source, connection and format. */
record StreamBinder(Plugins plugins, Environment environment, Definitions definitions) {

  StreamBinding bind(
      List<Field> declared,
      List<Map.Entry<String, String>> entries,
      Collection<? extends Option<?>> furtherKeys) {
    checkNames(declared);
    Optional<SourceType> type = sourceType(StreamOptions.peek(entries, StreamOptions.ALL));
    List<Option<?>> known =
        new ArrayList<>(
            type.map(SourceType::streamOptions).orElse(List.of(SourceType.DATASOURCE.visible())));
    // After the type's own, which say how much is shown of a key that every stream has.
    known.addAll(StreamOptions.ALL);
    known.addAll(TimeOptions.ALL);
    type.ifPresent(unused -> known.add(Decompression.OPTION));
    furtherKeys.forEach(key -> known.add(key.visible()));
    FormatLookup formats = new FormatLookup(plugins.formats());
    Options own =
        checkKeys(
            entries,
            Stream.concat(known.stream(), formats.keys().stream()).toList(),
            type.map(SourceType::connectionOptions).orElse(List.of()));

    ConnectionLookup connections = new ConnectionLookup("stream", definitions, environment);
    ConnectionLookup.Found connection =
        type.map(source -> connections.find(source.name(), source.connectionOptions(), own))
            .orElseGet(() -> new ConnectionLookup.Found(own, Optional.empty()));
    Options options = own.over(connection.options());
    Redactor redactor = new Redactor(options, environment);
    Optional<Source> source =
        type.map(found -> redactor.defining(() -> found.define(options, environment)));
    Format format =
        formats.find(options, type.map(found -> found.defaultFormat(options)).orElse("json"));
    formats.checkKeys(format, own, known);

    String typeName = type.map(SourceType::name).orElse(StreamOptions.MEMORY);
    SchemaLookup schemas = new SchemaLookup(definitions, environment);
    FormatContext context =
        new FormatUse(
            List.copyOf(declared), options, typeName.equals("file"), environment, schemas::text);
    Codec codec = redactor.defining(() -> format.define(context));
    List<Field> columns = List.copyOf(declared.isEmpty() ? codec.impliedColumns() : declared);
    checkNames(columns);
    Map<String, String> keys = own.given();
    furtherKeys.forEach(key -> keys.remove(key.name()));
    BindingSpec spec =
        new BindingSpec(
            typeName, List.copyOf(declared), keys, connection.options().given(), schemas.texts());
    Times times = TimeOptions.times(options);
    boolean takesRows = type.isEmpty() && !columns.isEmpty();
    return new StreamBinding(
        new Binding.Origin(
            typeName,
            format.name(),
            own,
            connection.catalogName(),
            schemas.usedFromCatalog(),
            spec),
        new DecodingRules(
            columns, context.isStrict(), Set.of(), takesRows ? times.withFixedUnit() : times),
        source,
        codec,
        environment.maxMessageSize(),
        redactor,
        source.isPresent() && environment.replacesConnectors());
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
}
