package io.sluice.engine.catalog;

import io.sluice.connectors.binding.ConnectionDefinition;
import io.sluice.connectors.binding.Connectors;
import io.sluice.connectors.binding.Definitions;
import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.binding.TableBinding;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.problem.ErrorLog;
import io.sluice.planner.Planner;
import io.sluice.planner.catalog.ComputedColumn;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.parser.SqlNames;
import io.sluice.planner.parser.StatementText;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.ComputedSyntax;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Checks a CREATE against a catalog, and makes the entry for it. */
final class Definer {
  private final Planner planner;
  private final Connectors connectors;
  private final DurableDefiner durables;

  Definer(Planner planner, Connectors connectors, DurableDefiner durables) {
    this.planner = planner;
    this.connectors = connectors;
    this.durables = durables;
  }

  BaseStream errorStream() {
    List<Map.Entry<String, String>> options =
        List.of(Map.entry("TYPE", "memory"), Map.entry("SHARED", "true"));
    Definitions none = new CatalogLookups(name -> Optional.empty());
    return StreamKeys.apply(
        0,
        ErrorLog.SCHEMA,
        ErrorLog.NAME,
        connectors.defineStream(ErrorLog.COLUMNS, options, StreamKeys.ALL, none),
        List.of(),
        new BaseStream.Origin(options, List.of()));
  }

  /** The pins are those of a view or a standing query that is being defined again. */
  CatalogEntry define(long id, Statement.Create statement, Pins pins, Catalog catalog) {
    if (statement instanceof Statement.Unparsed unparsed) {
      throw refuse("its text cannot be parsed: " + unparsed.reason());
    }
    if (statement instanceof Statement.CreateView view) {
      return durables.view(id, view, pins, catalog);
    }
    if (statement instanceof Statement.CreateSubscription subscription) {
      return durables.subscription(id, subscription, pins, catalog);
    }
    if (statement instanceof Statement.CreateQuery query) {
      return durables.query(id, query, pins, catalog);
    }
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    if (statement instanceof Statement.CreateDerivedStream derived) {
      return derive(id, name, derived, catalog);
    }
    if (statement instanceof Statement.CreatePlainView view) {
      return plainView(id, name, view, catalog);
    }
    if (statement instanceof Statement.CreateStoredTable table) {
      TableRules.check(name, table.schema());
      return entry(id, name, table, StatementText.of(table), Set.of(), table.schema());
    }
    String quoted = SqlNames.quote(statement.name());
    CatalogLookups lookups = new CatalogLookups(catalog::find);
    Object definition;
    String sql;
    if (statement instanceof Statement.CreateStream stream) {
      StreamBinding binding =
          connectors.defineStream(stream.columns(), stream.options(), StreamKeys.ALL, lookups);
      BaseStream.Origin origin =
          new BaseStream.Origin(
              StreamKeys.ofConnectors(stream.options()), List.copyOf(lookups.found));
      List<String> computed = stream.computed().stream().map(ComputedSyntax::name).toList();
      definition =
          withComputed(
              name,
              stream,
              StreamKeys.apply(
                  id, Statement.USER_SCHEMA, stream.name(), binding, computed, origin));
      sql =
          "STREAM %s (%s) WITH (%s)"
              .formatted(
                  quoted, SqlNames.columns(stream.columns(), stream.computed()), binding.options());
    } else if (statement instanceof Statement.CreateTable table) {
      TableBinding binding = connectors.defineTable(table.columns(), table.options(), lookups);
      definition = binding;
      sql =
          "TABLE %s (%s) WITH (%s)"
              .formatted(quoted, SqlNames.columns(table.columns()), binding.options());
    } else if (statement instanceof Statement.CreateSink sink) {
      SinkBinding binding = connectors.defineSink(sink.options(), lookups);
      definition = binding;
      sql = "SINK %s WITH (%s)".formatted(quoted, binding.options());
    } else if (statement instanceof Statement.CreateConnection create) {
      ConnectionDefinition connection =
          connectors.defineConnection(create.name(), create.options());
      definition = connection;
      sql = "CONNECTION %s WITH (%s)".formatted(quoted, connection.options());
    } else {
      Statement.CreateSchema schema = (Statement.CreateSchema) statement;
      definition =
          switch (schema.language()) {
            case PROTOBUF -> connectors.defineSchema(schema.name(), schema.text(), lookups);
            case AVRO -> connectors.defineAvroSchema(schema.name(), schema.text());
          };
      sql =
          "%s SCHEMA %s AS '%s'"
              .formatted(schema.language(), quoted, schema.text().replace("'", "''"));
    }
    return entry(id, name, statement, "CREATE " + sql, Set.copyOf(lookups.asked), definition);
  }

  static void requireDistinctNames(ObjectName name, List<Field> columns) {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Field column : columns) {
      if (!seen.add(column.name())) {
        throw refuse(
            "The "
                + name
                + " would have two columns named '"
                + column.name()
                + "'; rename one with AS");
      }
    }
  }

  private static CatalogEntry entry(
      long id,
      ObjectName name,
      Statement.Create statement,
      String sql,
      Set<ObjectName> uses,
      Object definition) {
    return new CatalogEntry(id, name, statement, sql, uses, Pins.NONE, false, definition);
  }

  private BaseStream withComputed(
      ObjectName name, Statement.CreateStream statement, BaseStream stream) {
    StreamSchema schema =
        planner.compute(
            stream.schema(),
            statement.computed(),
            !statement.columns().isEmpty(),
            stream.binding().times());
    if (schema.computed().isEmpty()) {
      return stream;
    }
    requireDistinctNames(name, schema.visibleColumns());
    for (ComputedColumn column : schema.computed()) {
      // A schemaless stream takes any name for a field of its messages.
      for (Field read : column.reads()) {
        if (schema.computedColumn(read.name()).isPresent()) {
          throw refuse(
              "The computed column %s is refused: it reads %s, which is not a field or a computed column before it; give one of them another name"
                  .formatted(column.field().name(), read.name()));
        }
      }
    }
    return stream.withSchema(schema);
  }

  private CatalogEntry derive(
      long id, ObjectName name, Statement.CreateDerivedStream statement, Catalog catalog) {
    QuerySyntax query = statement.query();
    if (query.parameterCount() > 0) {
      throw refuse("The query of a derived stream cannot have parameters");
    }
    if (query.changes() != ChangeSelectionSpec.ISTREAM) {
      throw refuse(
          "A derived stream passes on all its changes; write "
              + query.changes()
              + " in the query that reads it");
    }
    Plan plan = planner.planDerived(query, catalog);
    if (catalog.lineage(plan.streams()).contains(name)) {
      throw refuse("The " + name + " cannot be derived from itself");
    }
    requireDistinctNames(name, plan.columns());
    StreamSchema schema = StreamSchema.derived(name.name(), plan.columns(), query.text());
    if (!statement.options().isEmpty()) {
      boolean live =
          plan.scans().stream()
              .flatMap(scan -> catalog.base(scan.stream()).stream())
              .anyMatch(base -> base.binding().isLive());
      schema = StreamKeys.applyToDerived(schema, statement.options(), plan.time().zone(), live);
      planner.checkDerivedTime(schema, catalog);
    }
    return entry(
        id,
        name,
        statement,
        StatementText.of(statement),
        Catalog.userStreams(plan.streams()),
        schema);
  }

  private CatalogEntry plainView(
      long id, ObjectName name, Statement.CreatePlainView statement, Catalog catalog) {
    QuerySyntax query = statement.query();
    if (query.parameterCount() > 0) {
      throw refuse("The query of a view cannot have parameters");
    }
    if (query.continuous()) {
      throw refuse(
          "A view names a plain SELECT, which has no STREAM and no data window; write CREATE STREAM"
              + " name AS SELECT to name a continuous query, or CREATE MATERIALIZED VIEW to keep"
              + " its result");
    }
    Plan plan = planner.planFinite(query, List.of(), catalog, input -> 0);
    if (catalog.lineage(plan.streams()).contains(name)) {
      throw refuse("The " + name + " cannot read itself");
    }
    String text = query.text();
    if (!statement.columns().isEmpty()) {
      if (statement.columns().size() != plan.columns().size()) {
        throw refuse(
            "The %s names %d columns, but its query gives %d"
                .formatted(name, statement.columns().size(), plan.columns().size()));
      }
      plan = plan.withNames(statement.columns());
      // The text may end in a comment.
      text =
          "SELECT * FROM ("
              + text
              + "\n) AS "
              + SqlNames.quote(name.name())
              + StatementText.columns(statement.columns());
    }
    requireDistinctNames(name, plan.columns());
    return entry(
        id,
        name,
        statement,
        StatementText.of(statement),
        Catalog.userStreams(plan.streams()),
        StreamSchema.plainView(name.name(), plan.columns(), text));
  }

  private static SluiceException refuse(String problem) {
    return new SluiceException(ErrorCode.INVALID_DEFINITION, problem);
  }
}
