package io.sluice.engine.catalog;

import io.sluice.connectors.binding.ConnectionDefinition;
import io.sluice.connectors.binding.Definitions;
import io.sluice.connectors.binding.SchemaDefinition;
import io.sluice.planner.statement.ObjectKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Notes what a definition looks for: defining that later must reach the definition too. */
final class CatalogLookups implements Definitions {
  final Set<ObjectName> asked = new HashSet<>();
  final List<Object> found = new ArrayList<>();

  private final Function<ObjectName, Optional<CatalogEntry>> catalog;

  CatalogLookups(Function<ObjectName, Optional<CatalogEntry>> catalog) {
    this.catalog = catalog;
  }

  @Override
  public Optional<ConnectionDefinition> connection(String name) {
    return find(new ObjectName(ObjectKind.CONNECTION, name)).map(ConnectionDefinition.class::cast);
  }

  @Override
  public Optional<SchemaDefinition> schema(String name) {
    return find(new ObjectName(ObjectKind.SCHEMA, name)).map(SchemaDefinition.class::cast);
  }

  private Optional<Object> find(ObjectName name) {
    asked.add(name);
    Optional<Object> definition = catalog.apply(name).map(CatalogEntry::working);
    definition.ifPresent(found::add);
    return definition;
  }
}
