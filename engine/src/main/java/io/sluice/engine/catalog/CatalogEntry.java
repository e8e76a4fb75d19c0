package io.sluice.engine.catalog;

import io.sluice.connectors.binding.ConnectionDefinition;
import io.sluice.connectors.binding.ReplacedSink;
import io.sluice.connectors.binding.SchemaDefinition;
import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.binding.TableBinding;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.catalog.ViewSchema;
import io.sluice.planner.parser.SqlNames;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.ResultTrace;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * One object of the catalog.
 *
 * @param id stays the same for as long as what is stored for it, such as history, does
 * @param statement the CREATE that makes it, to make it again when what it uses changes
 * @param sql that statement as {@code SHOW CREATE} gives it, with secrets masked
 * @param uses the names that it looked for in the catalog, found or not
 * @param definition a {@link BaseStream}, a {@link TableBinding}, a {@link TableSchema}, a derived
 *     stream's {@link StreamSchema}, a {@link Durable}, a {@link SinkBinding}, a {@link
 *     ConnectionDefinition}, a {@link SchemaDefinition}, or {@link Broken}
 */
public record CatalogEntry(
    long id,
    ObjectName name,
    Statement.Create statement,
    String sql,
    Set<ObjectName> uses,
    Pins pins,
    boolean paused,
    Object definition) {

  /** The definition, unless it is broken. */
  public Object working() {
    if (definition instanceof Broken broken) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The stored %s no longer works: %s. Mend that and restart, or replace or drop it"
              .formatted(name, broken.reason()));
    }
    return definition;
  }

  /** The schema of an entry that can stand in FROM. */
  public StreamSchema schema() {
    List<Field> written =
        definition instanceof SinkBinding sink
            ? sink.replacement().map(ReplacedSink::columns).orElse(List.of())
            : List.of();
    if (!written.isEmpty()) {
      return StreamSchema.systemTable(Statement.USER_SCHEMA, name.name(), written);
    }
    if (name.kind() == ObjectKind.SINK) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "The "
              + name
              + " takes only the rows of a standing query: write CREATE QUERY name AS INSERT INTO "
              + name.name()
              + " SELECT STREAM ...");
    }
    if (working() instanceof TableBinding table) {
      return StreamSchema.table(name.name(), table.columns());
    }
    if (definition instanceof TableSchema table) {
      return StreamSchema.storedTable(name.name(), table);
    }
    if (definition instanceof Durable query && isSubscription()) {
      return StreamSchema.subscription(name.name(), query.columns());
    }
    if (definition instanceof Durable view) {
      Plan plan = view.blueprint().plan();
      return StreamSchema.view(
          name.name(),
          view.columns(),
          new ViewSchema(
              ResultTrace.key(plan),
              plan.time(),
              plan.changing() || view.blueprint().corrections().changesResult(),
              false,
              null));
    }
    return definition instanceof BaseStream base ? base.schema() : (StreamSchema) definition;
  }

  /** Whether it is a view, a standing query or a subscription. */
  public boolean isDurable() {
    return name.kind() == ObjectKind.VIEW || name.kind() == ObjectKind.QUERY || isSubscription();
  }

  public boolean isSubscription() {
    return name.kind() == ObjectKind.SUBSCRIPTION;
  }

  /** Whether a query that reads it begins with its rows, and goes on with its changes. */
  public boolean hasChanges() {
    return name.kind() == ObjectKind.VIEW || definition instanceof TableSchema;
  }

  /** Whether it is a standing query with {@code ENGINE='flink'}, working or not. */
  public boolean runsOnCluster() {
    return definition instanceof Durable query
        ? query.cluster().isPresent()
        : QueryKeys.runsOnCluster(statement);
  }

  /** For a view whose query means what it did in the first release, and would not today. */
  public Optional<String> staleClockWarning() {
    return name.kind() == ObjectKind.VIEW && pins.staleClock()
        ? Optional.of(
            "The "
                + name
                + " was made by the first release, so it reads NOW() once for each row and its rows"
                + " go stale. Drop it and create it again to have NOW() kept true")
        : Optional.empty();
  }

  /** The error for an edit by which it would lose something, with the DROP that allows that. */
  public SluiceException refuseLoss(String loss, Catalog catalog) {
    return new SluiceException(
        ErrorCode.OBJECT_IN_USE,
        "The %s %s; or to discard what it has, first run DROP %s %s%s"
            .formatted(
                name,
                loss,
                name.kind().noun().toUpperCase(Locale.ROOT),
                SqlNames.quote(name.name()),
                catalog.dependents(name).isEmpty() ? "" : " CASCADE"));
  }

  CatalogEntry broken(String reason) {
    return new CatalogEntry(id, name, statement, sql, uses, pins, paused, new Broken(reason));
  }

  CatalogEntry withPaused(boolean newPaused) {
    return new CatalogEntry(id, name, statement, sql, uses, pins, newPaused, definition);
  }
}
