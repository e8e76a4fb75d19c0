package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.WritableFormat;
import io.sluice.core.convert.Names;
import io.sluice.core.layout.CanonicalText;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Checks one {@code CREATE SINK} and finds its type, connection and format. */
record SinkBinder(Plugins plugins, Environment environment, Definitions definitions) {

  private static final List<Option<?>> COMMON =
      List.of(
          StreamOptions.TYPE,
          SinkType.DATASOURCE,
          StreamOptions.FORMAT,
          Format.SCHEMAID,
          StreamOptions.CONF_KEY,
          SinkType.SEND_ERROR,
          DataTemplate.TEXT,
          DataTemplate.BODY_TYPE,
          SinkType.KEY);

  private record Context(
      Options options, Options connection, Environment environment, ClassLoader plugins)
      implements SinkContext {}

  SinkBinding bind(List<Map.Entry<String, String>> entries) {
    SinkType type = type(StreamOptions.peek(entries, List.of(StreamOptions.TYPE)));
    FormatLookup formats = new FormatLookup(plugins.formats());
    List<Option<?>> known = new ArrayList<>(type.sinkOptions());
    // After the type's own, which say how much is shown of a key that every sink has.
    known.addAll(COMMON);
    Options own =
        StreamBinder.checkKeys(
            entries,
            Stream.concat(known.stream(), formats.keys().stream()).toList(),
            type.connectionOptions());
    List<String> keyNames = keyNames(type, own);
    ConnectionLookup.Found connection =
        new ConnectionLookup("sink", definitions, environment)
            .find(type.name(), type.connectionOptions(), own);
    Options options = own.over(connection.options());
    Redactor redactor = new Redactor(options, environment);
    Context context = new Context(options, connection.options(), environment, plugins.loader());
    Sink sink = new RedactedSink(redactor.defining(() -> type.define(context)), redactor);

    boolean toFile = type.name().equals("file");
    Optional<WritableFormat> format =
        type.defaultFormat(options).map(name -> writable(formats.find(options, name), own, toFile));
    format.ifPresentOrElse(
        found -> formats.checkKeys(found, own, known), () -> refuseFormat(type, own, formats));
    String formatName = format.map(Format::name).orElse("");
    // A plug-in may have a key of its own by one of these names.
    Optional<DataTemplate> template =
        type.sinkOptions().stream()
                .anyMatch(
                    key ->
                        key.isNamed(DataTemplate.TEXT.name())
                            || key.isNamed(DataTemplate.BODY_TYPE.name()))
            ? Optional.empty()
            : DataTemplate.of(own, formatName, toFile);
    if (own.get(SinkType.SEND_ERROR)
        && !(formatName.equals("json") && template.map(DataTemplate::isJson).orElse(true))) {
      throw own.refuse(
          SinkType.SEND_ERROR,
          "only FORMAT='json' has room for an error among the rows; write sys.errors to a sink of"
              + " its own instead");
    }

    // The schemas are read now and kept, so that the sink does not change with the catalog.
    SchemaLookup lookup = new SchemaLookup(definitions, environment);
    Map<String, Optional<String>> schemas = new ConcurrentHashMap<>();
    Function<List<Field>, FormatContext> use =
        columns ->
            new FormatUse(
                columns,
                options,
                toFile,
                environment,
                name -> schemas.computeIfAbsent(name, lookup::text));
    format.ifPresent(found -> redactor.checking(() -> found.define(use.apply(List.of()))));
    return new SinkBinding(
        new Binding.Origin(
            type.name(),
            formatName,
            own,
            connection.catalogName(),
            lookup.usedFromCatalog(),
            new BindingSpec(
                type.name(), List.of(), own.given(), connection.options().given(), lookup.texts())),
        environment.replacesConnectors()
            ? new ReplacedSink(
                sink,
                format.map(
                    found ->
                        template.isPresent() || isText(found) ? DataType.STRING : DataType.BYTEA))
            : sink,
        CanonicalText.digest(
            type.name(),
            options.shownToReaders().stream()
                .map(entry -> List.of(entry.getKey(), entry.getValue()))
                .toList()),
        keyNames,
        columns ->
            template
                .map(body -> body.encoder(columns))
                .or(() -> format.map(found -> found.encoder(use.apply(columns)))));
  }

  private static boolean isText(WritableFormat format) {
    return format.writesLines() || format.name().equals("json");
  }

  private SinkType type(Options head) {
    SinkType type = plugins.sinks().get(head.get(StreamOptions.TYPE));
    if (type == null) {
      throw head.refuse(StreamOptions.TYPE, StreamOptions.oneOf(plugins.sinks().keySet()));
    }
    return type;
  }

  private static List<String> keyNames(SinkType type, Options own) {
    if (!own.isGiven(SinkType.KEY)) {
      return List.of();
    }
    if (!type.sinkOptions().contains(SinkType.KEY)) {
      throw own.refuse(
          SinkType.KEY,
          "a sink of TYPE='%s' only appends; leave the key out, and use IRSTREAM to see removals"
              .formatted(type.name()));
    }
    List<String> names =
        Arrays.stream(own.get(SinkType.KEY).split(",", -1))
            .map(name -> name.strip().replaceFirst("^([\"`])(.*)\\1$", "$2"))
            .toList();
    if (names.contains("") || names.stream().map(Names::fold).distinct().count() < names.size()) {
      throw own.refuse(SinkType.KEY, "it must name columns, each once, with commas between them");
    }
    return names;
  }

  private static WritableFormat writable(Format format, Options own, boolean toFile) {
    if (!(format instanceof WritableFormat writable)) {
      throw own.refuse(StreamOptions.FORMAT, "the format " + format.name() + " can only be read");
    }
    if (toFile && !writable.writesLines()) {
      throw own.refuse(
          StreamOptions.FORMAT, "a file holds a line for each row; use 'json' or 'delimited'");
    }
    return writable;
  }

  private static void refuseFormat(SinkType type, Options own, FormatLookup formats) {
    List<Option<?>> keys = new ArrayList<>(List.of(StreamOptions.FORMAT, Format.SCHEMAID));
    keys.addAll(formats.keys());
    for (Option<?> key : keys) {
      if (own.isGiven(key)) {
        throw own.refuse(key, "a sink of TYPE='" + type.name() + "' has columns, and no format");
      }
    }
  }
}
