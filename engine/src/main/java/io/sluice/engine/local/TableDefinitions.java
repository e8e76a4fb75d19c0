package io.sluice.engine.local;

import io.sluice.engine.catalog.CatalogEditor;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.table.Tables;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.Statement;

/** CREATE, ALTER and DROP of stored tables, which change their rows together with the catalog. */
final class TableDefinitions {
  private final CatalogEditor catalog;
  private final Tables tables;
  private final Transaction transaction;

  TableDefinitions(EngineParts parts, Transaction transaction) {
    this.catalog = parts.catalog;
    this.tables = parts.tables;
    this.transaction = transaction;
  }

  void create(Statement.CreateStoredTable statement) {
    if (catalog.taken(statement).isEmpty()) {
      try (Tables.Draft rows = tables.draft(statement.name(), statement.schema(), edit -> {})) {
        catalog.addTable(statement, rows::store);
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
