package io.sluice.engine.local;

import io.sluice.engine.api.Outcome;
import io.sluice.engine.catalog.Alteration;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEditor;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.catalog.TableRules;
import io.sluice.engine.table.TableEdit;
import io.sluice.engine.table.Tables;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** CREATE, ALTER and DROP of stored tables, which change their rows together with the catalog. */
final class TableDefinitions {
  private final EngineParts parts;
  private final CatalogEditor catalog;
  private final Transaction transaction;
  private final Writes writes;

  TableDefinitions(EngineParts parts, Transaction transaction, Writes writes) {
    this.parts = parts;
    this.catalog = parts.catalog;
    this.transaction = transaction;
    this.writes = writes;
  }

  /** The table is in the catalog only once it has all the rows of its query. */
  Outcome.UpdateCount create(Statement.CreateStoredTable statement) {
    Optional<CatalogEntry> existing = catalog.taken(statement);
    if (existing.isPresent()) {
      if (statement.onConflict() == Statement.OnConflict.REPLACE) {
        replace(existing.get(), statement);
      }
      return new Outcome.UpdateCount(0);
    }
    Catalog now = catalog.current();
    TableSchema schema = parts.planner.define(statement, now);
    QuerySyntax query = statement.query();
    AtomicLong count = new AtomicLong();
    Set<String> warnings = new CopyOnWriteArraySet<>();
    Consumer<TableEdit> fill =
        query == null
            ? edit -> {}
            : edit -> count.set(writes.fill(edit, schema, query, now, warnings::add));
    try (Tables.Draft rows = parts.tables.draft(statement.name(), schema, fill)) {
      boolean hasErrors = query != null && writes.copiesErrors(query, now);
      return catalog.addTable(withSchema(statement, schema), hasErrors, rows::store)
          ? new Outcome.UpdateCount(count.get(), List.copyOf(warnings))
          : create(statement);
    }
  }

  void alter(Statement.AlterTable statement) {
    ObjectName name = new ObjectName(ObjectKind.TABLE, statement.name());
    if (statement.ifExists() && catalog.current().find(name).isEmpty()) {
      return;
    }
    transaction.redefine(
        () -> {
          CatalogEntry table = catalog.current().require(name);
          redefine(table, Alteration.apply(statement, table));
        });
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

  private void replace(CatalogEntry existing, Statement.CreateStoredTable statement) {
    if (statement.query() != null) {
      throw existing.refuseLoss(
          "would lose its rows. Change them with DELETE and INSERT ... SELECT in a transaction",
          catalog.current());
    }
    transaction.redefine(() -> redefine(catalog.current().require(existing.name()), statement));
  }

  private void redefine(CatalogEntry table, Statement.CreateStoredTable statement) {
    TableSchema schema = parts.planner.define(statement, catalog.current());
    if (!(table.definition() instanceof TableSchema was)
        || was.fields().equals(schema.fields())
        || !TableRules.continues(statement, table)) {
      // Its rows stay as they are, or the catalog refuses it.
      catalog.redefineTable(statement, (entry, define) -> define.run());
      return;
    }
    try (Tables.Draft rows = parts.tables.widened(table, schema, parts.workers.clock().millis())) {
      catalog.redefineTable(statement, rows::store);
    }
  }

  private static Statement.CreateStoredTable withSchema(
      Statement.CreateStoredTable statement, TableSchema schema) {
    return new Statement.CreateStoredTable(statement.name(), statement.onConflict(), schema, null);
  }
}
