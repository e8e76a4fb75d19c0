package io.sluice.gateway.catalog;

import io.sluice.connectors.ConnectionDefinition;
import io.sluice.connectors.SchemaDefinition;
import io.sluice.connectors.TableBinding;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.statement.Statement;
import java.util.Set;

/**
 * One object of the catalog.
 *
 * @param statement the CREATE that made it, to make it again when what it uses changes
 * @param sql that statement as {@code SHOW CREATE} gives it, with secrets masked
 * @param uses the names that it looked for in the catalog, found or not
 * @param definition a {@link BaseStream}, a {@link TableBinding}, a derived stream's {@link
 *     StreamSchema}, a {@link ConnectionDefinition} or a {@link SchemaDefinition}
 */
public record CatalogEntry(
    ObjectName name,
    Statement.Create statement,
    String sql,
    Set<ObjectName> uses,
    Object definition) {
  /** The schema of an entry that is a stream or a table. */
  public StreamSchema schema() {
    if (definition instanceof TableBinding table) {
      return StreamSchema.table(name.name(), table.columns());
    }
    return definition instanceof BaseStream base ? base.schema() : (StreamSchema) definition;
  }
}
