package io.sluice.engine.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.Planner;
import io.sluice.planner.parser.StatementText;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import io.sluice.storage.KeyedRows;
import io.sluice.storage.Storage;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps each object of the catalog as the SQL that creates it. Its kind and name stand beside that,
 * so that one whose text no longer parses can still be listed, replaced and dropped.
 */
final class StoredCatalog {
  private final KeyedRows rows;

  StoredCatalog(Storage storage) {
    this.rows =
        storage.rows("catalog", List.of("sql", "inputs", "paused", "kind", "name", "on_cluster"));
  }

  /** The highest id that was ever stored, so that none is used twice. */
  long lastId() {
    return rows.lastKey();
  }

  /** Adds every stored object, as one that has not been defined yet. */
  Catalog load(Planner planner, Catalog empty) {
    Catalog loaded = empty;
    Set<ObjectName> marked = new HashSet<>();
    for (Map.Entry<Long, List<Object>> row : rows.all().entrySet()) {
      StateReader saved = new StateReader((byte[]) row.getValue().get(1));
      CatalogEntry entry = undefined(row.getKey(), row.getValue(), saved, planner);
      loaded = loaded.with(entry);
      if (!saved.isAtEnd() && saved.readBoolean()) {
        marked.add(entry.name());
      }
    }
    return loaded.marking(marked);
  }

  /** Stores the difference in one commit. */
  void save(Catalog before, Catalog after) {
    Set<CatalogEntry> unchanged = Sets.newIdentityHashSet();
    unchanged.addAll(before.entries());
    rows.change(
        Sets.difference(before.ids(), after.ids()),
        after.entries().stream()
            .filter(
                entry ->
                    !unchanged.contains(entry)
                        || before.isMarked(entry.name()) != after.isMarked(entry.name()))
            .collect(
                Collectors.toMap(
                    CatalogEntry::id, entry -> row(entry, after.isMarked(entry.name())))));
  }

  private static List<Object> row(CatalogEntry entry, boolean hasErrors) {
    StateWriter inputs = new StateWriter();
    inputs.writeValue(entry.pins().columns());
    inputs.writeBoolean(entry.pins().staleClock());
    inputs.writeBoolean(hasErrors);
    return List.of(
        StatementText.of(entry.statement()),
        inputs.toBytes(),
        entry.paused() ? 1L : 0L,
        entry.name().kind().name(),
        entry.name().name(),
        entry.runsOnCluster() ? 1L : 0L);
  }

  private static CatalogEntry undefined(
      long id, List<Object> row, StateReader saved, Planner planner) {
    Statement.Create statement = parse(row, planner);
    Map<String, List<String>> inputs = new LinkedHashMap<>();

    ((Map<?, ?>) requireNonNull(saved.readValue()))
        .forEach(
            (name, columns) ->
                inputs.put(
                    (String) name, ((List<?>) columns).stream().map(String.class::cast).toList()));
    // Format 1 ends before the flag.
    Pins pins = new Pins(inputs, saved.isAtEnd() || saved.readBoolean());
    Set<ObjectName> uses = new HashSet<>(pins.read());
    if (statement instanceof Statement.CreateQuery query) {
      uses.add(ObjectName.stream(query.target()));
    }
    // Which of its keys are secret is known only once it has been defined.
    return new CatalogEntry(
        id,
        new ObjectName(statement.kind(), statement.name()),
        statement,
        StatementText.withoutValues(statement),
        Set.copyOf(uses),
        pins,
        row.get(2).equals(1L),
        new Broken("it has not been loaded"));
  }

  private static Statement.Create parse(List<Object> row, Planner planner) {
    String text = (String) row.get(0);
    String reason = "it is no CREATE statement";
    try {
      if (planner.parse(text) instanceof Statement.Create create) {
        return create;
      }
    } catch (SluiceException e) {
      reason = e.getMessage();
    }
    return new Statement.Unparsed(
        ObjectKind.valueOf((String) row.get(3)),
        (String) row.get(4),
        text,
        row.get(5).equals(1L),
        reason);
  }
}
