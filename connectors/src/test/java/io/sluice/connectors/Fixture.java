package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.connectors.binding.ConnectionDefinition;
import io.sluice.connectors.binding.ConnectorSettings;
import io.sluice.connectors.binding.Connectors;
import io.sluice.connectors.binding.Definitions;
import io.sluice.connectors.binding.SchemaDefinition;
import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.binding.TableBinding;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Connectors and a catalog, with definitions written much as in SQL. */
final class Fixture implements Definitions {
  static final int MAX_MESSAGE_SIZE = 64 << 10;
  static final int MAX_JSON_NESTING = 20;

  final Connectors connectors;
  private final Map<String, ConnectionDefinition> connections = new HashMap<>();
  private final Map<String, SchemaDefinition> schemas = new HashMap<>();

  Fixture() {
    this(null, null);
  }

  /** The directory is both the config and the files directory. Either argument may be null. */
  Fixture(String mqttServer, Path directory) {
    connectors =
        new Connectors(
            Fixture.class.getClassLoader(),
            new ConnectorSettings(
                Optional.ofNullable(mqttServer),
                Optional.ofNullable(directory),
                Optional.ofNullable(directory),
                Optional.empty(),
                MAX_MESSAGE_SIZE,
                MAX_JSON_NESTING));
  }

  /** Each option is {@code KEY=value}. */
  StreamBinding stream(String columns, String... options) {
    return stream(Types.parse(columns), options);
  }

  StreamBinding stream(List<Field> columns, String... options) {
    return connectors.defineStream(columns, entries(options), List.of(), this);
  }

  TableBinding table(String columns, String... options) {
    return connectors.defineTable(Types.parse(columns), entries(options), this);
  }

  SinkBinding sink(String... options) {
    return connectors.defineSink(entries(options), this);
  }

  SinkWriter writer(String columns, String... options) {
    return sink(options).open(Types.parse(columns));
  }

  /** A stream that is only decoded. */
  StreamBinding memory(String columns, String... options) {
    return stream(
        columns,
        Stream.concat(Stream.of("TYPE=memory"), Stream.of(options)).toArray(String[]::new));
  }

  ConnectionDefinition createConnection(String name, String... options) {
    connections.put(name, connectors.defineConnection(name, entries(options)));
    return connections.get(name);
  }

  void createSchema(String name, String text) {
    schemas.put(name, connectors.defineSchema(name, text, this));
  }

  @Override
  public Optional<ConnectionDefinition> connection(String name) {
    return Optional.ofNullable(connections.get(name));
  }

  @Override
  public Optional<SchemaDefinition> schema(String name) {
    return Optional.ofNullable(schemas.get(name));
  }

  static List<Map.Entry<String, String>> entries(String... options) {
    return Stream.of(options)
        .map(option -> option.split("=", 2))
        .map(parts -> Map.entry(parts[0], parts[1]))
        .toList();
  }

  static void assertRefused(Runnable action, String... words) {
    assertThatThrownBy(action::run)
        .isInstanceOf(SluiceException.class)
        .hasMessageContainingAll(words);
  }

  static void assertFails(ErrorCode code, ThrowingCallable action, String... words) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(
            SluiceException.class, e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code))
        .hasMessageContainingAll(words);
  }

  static Change row(Object... values) {
    return new Change(Arrays.asList(values), false);
  }

  static Change removal(Object... values) {
    return new Change(Arrays.asList(values), true);
  }

  static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
