package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.spi.Table;
import io.sluice.connectors.spi.TableContext;
import io.sluice.connectors.spi.TableType;
import io.sluice.connectors.support.TimeOptions;
import io.sluice.connectors.table.lookup.CachePolicy;
import io.sluice.connectors.table.lookup.ConvertedRows;
import io.sluice.connectors.table.lookup.KeyedLookup;
import io.sluice.connectors.table.lookup.LoadedLookup;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks one {@code CREATE TABLE} and finds its store and connection. */
record TableBinder(Plugins plugins, Environment environment, Definitions definitions) {
  private static final String FILE = "file";

  private record Context(
      List<Field> columns,
      Options options,
      Options connection,
      ZoneId zone,
      Environment environment,
      ClassLoader plugins)
      implements TableContext {}

  TableBinding bind(List<Field> declared, List<Map.Entry<String, String>> entries) {
    Option<String> typeKey = Option.text("TYPE", "The kind of table.").visible();
    Options head = StreamOptions.peek(entries, List.of(typeKey));
    String name = head.find(typeKey).orElse("");
    if (name.equalsIgnoreCase(FILE)) {
      return bindFile(declared, entries);
    }
    TableType type = plugins.tables().get(name);
    if (type == null) {
      throw head.refuse(
          typeKey,
          StreamOptions.oneOf(plugins.tables().keySet(), FILE)
              + "; for rows that INSERT adds, use CREATE STREAM with TYPE='memory'");
    }
    return bindStore(type, List.copyOf(declared), entries);
  }

  private TableBinding bindFile(List<Field> declared, List<Map.Entry<String, String>> entries) {
    StreamBinding file =
        new StreamBinder(plugins, environment, definitions)
            .bind(declared, entries, CachePolicy.OPTIONS);
    checkColumns(file.columns());
    CachePolicy policy = CachePolicy.of(file.options());
    return new TableBinding(
        file.columns(),
        new Binding.Origin(
            FILE,
            file.format(),
            file.options(),
            file.connection(),
            file.schemas(),
            file.spec().withKeys(file.options())),
        (keyColumns, warnings) ->
            new LoadedLookup(new FileTableRows(file, keyColumns), keyColumns, policy, warnings),
        replacement(file.columns(), file.times()));
  }

  private TableBinding bindStore(
      TableType type, List<Field> columns, List<Map.Entry<String, String>> entries) {
    checkColumns(columns);
    List<Option<?>> known = new ArrayList<>(type.tableOptions());
    known.addAll(List.of(StreamOptions.TYPE, SourceType.DATASOURCE, StreamOptions.CONF_KEY));
    known.addAll(CachePolicy.OPTIONS);
    known.addAll(TimeOptions.ALL);
    Options options = StreamBinder.checkKeys(entries, known, type.connectionOptions());
    Optional<ConnectionDefinition> connection =
        type.connectionOptions().isEmpty()
            ? Optional.empty()
            : Optional.of(connection(type, options));
    Options connectionOptions =
        connection.map(ConnectionDefinition::options).orElse(Options.of(List.of(), List.of()));
    Times times = TimeOptions.times(options);
    Redactor redactor = new Redactor(options.over(connectionOptions), environment);
    Context context =
        new Context(
            columns, options, connectionOptions, times.zone(), environment, plugins.loader());
    Table table = new RedactedTable(redactor.defining(() -> type.define(context)), redactor);
    Converter converter = new Converter(times, Set.of());
    CachePolicy policy = CachePolicy.of(options);
    return new TableBinding(
        columns,
        new Binding.Origin(
            type.name(),
            "",
            options,
            connection.map(ConnectionDefinition::name),
            List.of(),
            new BindingSpec(
                type.name(), columns, options.given(), connectionOptions.given(), Map.of())),
        (keyColumns, warnings) ->
            new KeyedLookup(
                new ConvertedRows(table.open(keyColumns), columns, converter),
                keyColumns,
                policy,
                warnings),
        replacement(columns, times));
  }

  private Optional<ReplacedTable> replacement(List<Field> columns, Times times) {
    return environment.replacesConnectors()
        ? Optional.of(new ReplacedTable(columns, times.zone()))
        : Optional.empty();
  }

  private ConnectionDefinition connection(TableType type, Options options) {
    ConnectionDefinition connection =
        definitions
            .connection(options.get(StreamOptions.CONF_KEY))
            .orElseThrow(
                () ->
                    options.refuse(
                        StreamOptions.CONF_KEY,
                        "there is no such connection; make it with CREATE CONNECTION"));
    if (!connection.type().equals(type.name())) {
      throw options.refuse(
          StreamOptions.CONF_KEY,
          "that connection has TYPE='%s', and the table has TYPE='%s'"
              .formatted(connection.type(), type.name()));
    }
    return connection;
  }

  private static void checkColumns(List<Field> columns) {
    if (columns.isEmpty()) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "A table cannot be schemaless; declare the columns that joins will read");
    }
    StreamBinder.checkNames(columns);
  }
}
