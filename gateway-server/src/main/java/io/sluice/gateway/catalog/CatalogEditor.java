package io.sluice.gateway.catalog;

import io.sluice.connectors.Connectors;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.Planner;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Applies CREATE and DROP, one at a time and each wholly or not at all. */
public final class CatalogEditor {
  private final Definer definer;
  private final BiConsumer<ObjectName, String> onRemoval;
  private volatile Catalog current;

  /** The listener is told of each object that goes, and whether it was "dropped" or "replaced". */
  public CatalogEditor(
      Planner planner, Connectors connectors, BiConsumer<ObjectName, String> onRemoval) {
    this.definer = new Definer(planner, connectors);
    this.onRemoval = onRemoval;
    this.current = new Catalog(definer.errorStream(), Map.of());
  }

  public Catalog current() {
    return current;
  }

  public synchronized void create(Statement.Create statement) {
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    Optional<CatalogEntry> existing = current.find(name);
    existing.ifPresent(entry -> requireKind(entry, name));
    if (existing.isPresent() && statement.onConflict() == Statement.OnConflict.KEEP) {
      return;
    }
    if (existing.isPresent() && statement.onConflict() == Statement.OnConflict.FAIL) {
      throw new SluiceException(
          ErrorCode.OBJECT_EXISTS,
          "The "
              + existing.get().name()
              + " exists already; write CREATE OR REPLACE or IF NOT EXISTS");
    }
    Catalog changed = current.with(definer.define(statement, current));
    for (CatalogEntry dependent : current.dependents(name)) {
      try {
        changed = changed.with(definer.define(dependent.statement(), changed));
      } catch (SluiceException e) {
        throw new SluiceException(
            ErrorCode.OBJECT_IN_USE,
            "The %s uses the %s and would no longer work: %s"
                .formatted(dependent.name(), name, e.getMessage()),
            e);
      }
    }
    current = changed;
    existing.ifPresent(old -> onRemoval.accept(old.name(), "replaced"));
  }

  public synchronized void drop(Statement.Drop statement) {
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    if (statement.ifExists() && current.find(name).isEmpty()) {
      return;
    }
    requireKind(current.require(name), name);
    List<ObjectName> dropped = new ArrayList<>(List.of(current.require(name).name()));
    List<ObjectName> dependents =
        current.dependents(name).stream().map(CatalogEntry::name).toList();
    if (!dependents.isEmpty() && !statement.cascade()) {
      throw new SluiceException(
          ErrorCode.OBJECT_IN_USE,
          "The %s is used by %s; drop that first, or add CASCADE"
              .formatted(
                  name,
                  dependents.stream().map(ObjectName::toString).collect(Collectors.joining(", "))));
    }
    dropped.addAll(dependents);
    Catalog changed = current;
    for (ObjectName each : dropped) {
      changed = changed.without(each);
    }
    current = changed;
    dropped.forEach(each -> onRemoval.accept(each, "dropped"));
  }

  private static void requireKind(CatalogEntry entry, ObjectName name) {
    if (entry.name().kind() != name.kind()) {
      throw new SluiceException(
          ErrorCode.OBJECT_EXISTS,
          "That name belongs to the " + entry.name() + ", not to a " + name.kind().noun());
    }
  }
}
