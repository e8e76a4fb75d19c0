package io.sluice.engine.catalog;

import com.google.common.collect.Sets;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.store.CatalogTable;
import io.sluice.engine.store.Store;
import io.sluice.planner.Planner;
import io.sluice.planner.parser.StatementText;
import io.sluice.planner.statement.Statement;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Keeps the catalog in the store, if there is one. */
final class StoredCatalog {
  private final Optional<CatalogTable> table;

  StoredCatalog(Optional<Store> store) {
    this.table = store.map(CatalogTable::new);
  }

  long lastId() {
    return table.map(CatalogTable::lastId).orElse(0L);
  }

  /** Every stored object, as one that has not been defined yet. */
  List<CatalogEntry> load(Planner planner) {
    return table.stream()
        .flatMap(rows -> rows.load().stream())
        .map(row -> undefined(row, planner))
        .toList();
  }

  /** Stores the difference in one commit. */
  void save(Catalog before, Catalog after) {
    if (table.isPresent()) {
      Set<CatalogEntry> unchanged = Collections.newSetFromMap(new IdentityHashMap<>());
      unchanged.addAll(before.entries());
      table
          .get()
          .change(
              Sets.difference(before.ids(), after.ids()),
              after.entries().stream()
                  .filter(entry -> !unchanged.contains(entry))
                  .map(
                      entry ->
                          new CatalogTable.Row(
                              entry.id(),
                              StatementText.of(entry.statement()),
                              entry.pins().columns(),
                              entry.paused()))
                  .toList());
    }
  }

  private static CatalogEntry undefined(CatalogTable.Row row, Planner planner) {
    Statement.Create statement;
    try {
      statement = (Statement.Create) planner.parse(row.sql());
    } catch (SluiceException | ClassCastException e) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "The stored definition with the id %d cannot be read: %s"
              .formatted(row.id(), e.getMessage()),
          e);
    }
    Pins pins = new Pins(row.inputs());
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    Set<ObjectName> uses = new HashSet<>(pins.read());
    if (statement instanceof Statement.CreateQuery query) {
      uses.add(ObjectName.stream(query.target()));
    }
    // Which of its keys are secret is known only once it has been defined.
    return new CatalogEntry(
        row.id(),
        name,
        statement,
        StatementText.withoutValues(statement),
        Set.copyOf(uses),
        pins,
        row.paused(),
        new Broken("it has not been loaded"));
  }
}
