package io.sluice.connectors.binding;

import java.util.Optional;

/** What the catalog holds, by names in any case. The config directory is searched after it. */
public interface Definitions {
  Optional<ConnectionDefinition> connection(String name);

  Optional<SchemaDefinition> schema(String name);
}
