package io.sluice.connectors.binding;

import io.sluice.connectors.format.avro.AvroSchemas;
import io.sluice.connectors.format.protobuf.ProtoFiles;
import io.sluice.connectors.source.httppush.Delivery;
import io.sluice.connectors.source.httppush.HttpPushSourceType;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.spi.TableType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All sources, sinks, tables and formats of one gateway. Thread-safe. Defining opens nothing, and a
 * definition is refused with a {@link SluiceException}.
 */
public final class Connectors {
  private final Plugins plugins;
  private final ConnectorSettings settings;

  /** The loader must see this module as well as the plug-ins. */
  public Connectors(ClassLoader loader, ConnectorSettings settings) {
    this.plugins = new Plugins(loader);
    this.settings = settings;
  }

  /** As {@link Environment#replacesConnectors}. */
  public boolean areReplaced() {
    return settings.replacesConnectors();
  }

  /**
   * Checks a {@code CREATE STREAM}.
   *
   * @param declared empty for {@code ()}
   * @param furtherKeys the caller's own, to be read from {@link StreamBinding#options()}. Any user
   *     may see them.
   */
  public StreamBinding defineStream(
      List<Field> declared,
      List<Map.Entry<String, String>> options,
      Collection<? extends Option<?>> furtherKeys,
      Definitions definitions) {
    return new StreamBinder(plugins, settings, definitions).bind(declared, options, furtherKeys);
  }

  /** Checks a {@code CREATE TABLE}. */
  public TableBinding defineTable(
      List<Field> declared, List<Map.Entry<String, String>> options, Definitions definitions) {
    return new TableBinder(plugins, settings, definitions).bind(declared, options);
  }

  /** Checks a {@code CREATE SINK}. */
  public SinkBinding defineSink(List<Map.Entry<String, String>> options, Definitions definitions) {
    return new SinkBinder(plugins, settings, definitions).bind(options);
  }

  /** Defines a stream again, but for the keys that its first definer read itself. */
  public StreamBinding stream(BindingSpec spec) {
    return defineStream(spec.columns(), spec.entries(), List.of(), definitionsOf(spec));
  }

  public TableBinding table(BindingSpec spec) {
    return defineTable(spec.columns(), spec.entries(), definitionsOf(spec));
  }

  public SinkBinding sink(BindingSpec spec) {
    return defineSink(spec.entries(), definitionsOf(spec));
  }

  private Definitions definitionsOf(BindingSpec spec) {
    String type = spec.type();
    return spec.definitions(
        Optional.ofNullable(plugins.sources().get(type))
            .map(SourceType::connectionOptions)
            .or(
                () ->
                    Optional.ofNullable(plugins.tables().get(type))
                        .map(TableType::connectionOptions))
            .or(
                () ->
                    Optional.ofNullable(plugins.sinks().get(type)).map(SinkType::connectionOptions))
            .orElse(List.of()));
  }

  /** Finds the cluster that a standing query's {@code CONF_KEY} names. */
  public FlinkConnection findCluster(Options query, Definitions definitions) {
    FlinkConnection connection =
        new FlinkConnection(
            new ConnectionLookup("query", definitions, settings)
                .find(FlinkConnection.TYPE, FlinkConnection.OPTIONS, query)
                .options());
    if (connection.options().given().isEmpty()) {
      throw query.refuse(
          StreamOptions.CONF_KEY,
          "it must name a cluster; make one with CREATE CONNECTION cluster WITH (TYPE='flink',"
              + " URL='http://host:8081', STATE_DIR='...')");
    }
    connection.stateDirectory();
    return connection;
  }

  /** Checks a {@code CREATE CONNECTION}. */
  public ConnectionDefinition defineConnection(
      String name, List<Map.Entry<String, String>> entries) {
    Options head = StreamOptions.peek(entries, List.of(StreamOptions.TYPE));
    SourceType type = plugins.sources().get(head.get(StreamOptions.TYPE));
    if (type != null) {
      Options options = connectionOptions(entries, type.connectionOptions());
      check(options, () -> type.checkConnection(options, settings));
      return new ConnectionDefinition(name, type.name(), options);
    }
    TableType tableType = plugins.tables().get(head.get(StreamOptions.TYPE));
    if (tableType != null) {
      Options options = connectionOptions(entries, tableType.connectionOptions());
      check(options, () -> tableType.checkConnection(options, settings, plugins.loader()));
      return new ConnectionDefinition(name, tableType.name(), options);
    }
    SinkType sinkType = plugins.sinks().get(head.get(StreamOptions.TYPE));
    if (sinkType != null) {
      Options options = connectionOptions(entries, sinkType.connectionOptions());
      check(options, () -> sinkType.checkConnection(options, settings));
      return new ConnectionDefinition(name, sinkType.name(), options);
    }
    if (head.get(StreamOptions.TYPE).equalsIgnoreCase(FlinkConnection.TYPE)) {
      return new ConnectionDefinition(
          name, FlinkConnection.TYPE, connectionOptions(entries, FlinkConnection.OPTIONS));
    }
    List<String> types = new ArrayList<>(plugins.sources().keySet());
    types.add(FlinkConnection.TYPE);
    types.addAll(plugins.tables().keySet());
    types.addAll(plugins.sinks().keySet());
    throw head.refuse(StreamOptions.TYPE, StreamOptions.oneOf(types));
  }

  private void check(Options connection, Runnable check) {
    new Redactor(connection, settings).checking(check);
  }

  static Options connectionOptions(List<Map.Entry<String, String>> entries, List<Option<?>> keys) {
    List<Option<?>> known = new ArrayList<>(keys);
    known.add(StreamOptions.TYPE);
    return Options.of(entries, known);
  }

  /** Checks a {@code CREATE PROTOBUF SCHEMA}, which may import other schemas. */
  public SchemaDefinition defineSchema(String name, String text, Definitions definitions) {
    ProtoFiles.compile(name, text, new SchemaLookup(definitions, settings)::text);
    return new SchemaDefinition(name, text);
  }

  /** Checks a {@code CREATE AVRO SCHEMA}. */
  public SchemaDefinition defineAvroSchema(String name, String text) {
    AvroSchemas.parseRecord(name, text);
    return new SchemaDefinition(name, text);
  }

  /**
   * Gives the body of a POST to the running {@code httppush} instances on its path, waiting while
   * one of them pushes back. Of a body that is too large, one byte past the limit is enough.
   */
  public Delivery deliver(String path, byte[] body) throws InterruptedException {
    return plugins.sources().get("httppush") instanceof HttpPushSourceType push
        ? push.deliver(path, body, settings.maxMessageSize())
        : Delivery.of(Delivery.Kind.NO_LISTENER);
  }
}
