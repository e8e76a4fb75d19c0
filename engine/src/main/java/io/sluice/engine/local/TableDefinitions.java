package io.sluice.engine.local;

import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEditor;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.table.TableEdit;
import io.sluice.engine.table.Tables;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.Planner;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.util.function.Consumer;

/** CREATE, ALTER and DROP of stored tables, which change their rows together with the catalog. */
final class TableDefinitions {
  private final CatalogEditor catalog;
  private final Tables tables;
  private final Transaction transaction;

  private final Planner planner;
  private final Writes writes;

  TableDefinitions(EngineParts parts, Transaction transaction, Writes writes) {
    this.planner = parts.planner;
    this.writes = writes;
    this.catalog = parts.catalog;
    this.tables = parts.tables;
    this.transaction = transaction;
  }

  void create(Statement.CreateStoredTable statement) {
    if (catalog.taken(statement).isEmpty()) {
      Catalog now = catalog.current();
      TableSchema schema = planner.define(statement, now);
      QuerySyntax query = statement.query();
      Consumer<TableEdit> fill =
          query == null ? edit -> {} : edit -> writes.fill(edit, schema, query, now, warning -> {});
      try (Tables.Draft rows = tables.draft(statement.name(), schema, fill)) {
        catalog.addTable(
            new Statement.CreateStoredTable(statement.name(), statement.onConflict(), schema, null),
            rows::store);
      }
    }
  }

  /** A stored table does not go from under a transaction. */
  void drop(Statement.Drop statement) {
    if (catalog
        .current()
        .find(ObjectName.stream(statement.name()))
        .filter(entry -> entry.definition() instanceof TableSchema)
        .isPresent()) {
      transaction.redefine(() -> catalog.drop(statement));
    } else {
      catalog.drop(statement);
    }
  }
}
