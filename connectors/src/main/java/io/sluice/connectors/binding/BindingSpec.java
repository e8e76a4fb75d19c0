package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.core.spi.Field;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A stream, a table or a sink with all that it takes from the catalog and from connection files, so
 * that another process can define it again. It holds secrets.
 *
 * @param columns the declared ones
 * @param schemas the texts of protobuf schemas, by name
 */
public record BindingSpec(
    String type,
    List<Field> columns,
    Map<String, String> keys,
    Map<String, String> connection,
    Map<String, String> schemas)
    implements Serializable {

  BindingSpec withKeys(Options options) {
    return new BindingSpec(type, columns, options.given(), connection, schemas);
  }

  List<Map.Entry<String, String>> entries() {
    return List.copyOf(keys.entrySet());
  }

  /** Stands in for the catalog. */
  Definitions definitions(List<Option<?>> connectionKeys) {
    return new Definitions() {
      @Override
      public Optional<ConnectionDefinition> connection(String name) {
        return Optional.of(
            new ConnectionDefinition(
                name,
                type,
                Connectors.connectionOptions(List.copyOf(connection.entrySet()), connectionKeys)));
      }

      @Override
      public Optional<SchemaDefinition> schema(String name) {
        return Optional.ofNullable(schemas.get(name)).map(text -> new SchemaDefinition(name, text));
      }
    };
  }
}
