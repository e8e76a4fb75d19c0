package io.sluice.planner;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.analysis.WriteShape;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.parser.QueryText;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/**
 * Plans INSERT, UPDATE, DELETE and MERGE for one catalog. It keeps each statement for all texts
 * that differ from it only in literals, and those are not parsed. Safe for many threads.
 */
public final class WritePlans {
  private final Planner planner;
  private final StreamCatalog catalog;
  private final ToLongFunction<StreamSchema> sizes;
  private final PlanCache queries;
  private final Map<String, TableValues> tables = new ConcurrentHashMap<>();

  private final Cache<List<String>, WritePlan.Template> templates =
      CacheBuilder.newBuilder()
          .maximumWeight(PlanCache.CAPACITY)
          .<List<String>, WritePlan.Template>weigher((frame, template) -> template.weight())
          .build();

  private final Cache<String, List<DataType>> described =
      CacheBuilder.newBuilder()
          .maximumWeight(PlanCache.CAPACITY)
          .<String, List<DataType>>weigher((sql, types) -> PlanCache.OPERATOR_WEIGHT + sql.length())
          .build();

  WritePlans(
      Planner planner,
      StreamCatalog catalog,
      ToLongFunction<StreamSchema> sizes,
      PlanCache queries) {
    this.planner = planner;
    this.catalog = catalog;
    this.sizes = sizes;
    this.queries = queries;
  }

  /** The plan for any SQL text, if a write like it is kept. */
  public Optional<WritePlan> find(String sql) {
    if (sql.length() > PlanCache.LONGEST_SQL) {
      return Optional.empty();
    }
    QueryText text = QueryText.of(sql);
    WritePlan.Template template = templates.getIfPresent(text.frame());
    return template == null ? Optional.empty() : template.read(sql, text);
  }

  /** Takes apart the statement that was parsed from the text. Its queries are planned later. */
  public WritePlan prepare(String sql, Statement.Write statement, WriteShape.Targets targets) {
    WriteShape shape = planner.shape(statement, targets, catalog);
    // The fields that a query gives a schemaless stream may be named after its literals.
    if (sql.length() > PlanCache.LONGEST_SQL
        || shape.queries().size() > 1
        || (statement instanceof Statement.InsertSelect && shape.target().isSchemaless())) {
      return WritePlan.once(shape);
    }
    QueryText text = QueryText.of(sql);
    Optional<WritePlan> plan =
        WritePlan.Template.of(shape, sql, text).flatMap(template -> template.read(sql, text));
    plan.ifPresent(kept -> templates.put(text.frame(), requireNonNull(kept.template())));
    return plan.orElseGet(() -> WritePlan.once(shape));
  }

  /** The kept plans of a write's queries, if it needs no others. */
  public Optional<List<PlanCache.Bound>> findQueries(
      WritePlan write, List<Constant> parameters, long now) {
    return write.shape().queries().isEmpty()
        ? Optional.of(List.of())
        : write.request(parameters, now).flatMap(queries::find).map(List::of);
  }

  /** Plans a write's queries for one run, and keeps the plans if it can. */
  public List<PlanCache.Bound> planQueries(
      WritePlan write, List<Constant> parameters, long now, WriteShape.Targets targets) {
    Optional<PlanCache.Request> request = write.request(parameters, now);
    // A template's trees have the literals of the text that it was made from.
    WriteShape shape =
        request
            .filter(unused -> !write.hasOwnTrees())
            .map(own -> planner.shape((Statement.Write) planner.parse(own.sql()), targets, catalog))
            .orElse(write.shape());
    List<PlanCache.Bound> plans = new ArrayList<>();
    for (QuerySyntax query : shape.queries()) {
      Statement.Query select = new Statement.Query(query, false);
      plans.add(
          request.isPresent()
              ? queries.plan(request.get(), select)
              : queries.planAsWritten(select, parameters, now));
    }
    return plans;
  }

  /** The type that each parameter is converted to or that its place suggests, or ANY. */
  public List<DataType> parameterTypes(String sql, WriteShape shape) {
    List<DataType> types =
        new ArrayList<>(Collections.nCopies(shape.statement().parameterCount(), DataType.ANY));
    for (QuerySyntax query : shape.queries()) {
      Planner.Shape selected = planner.describe(query, catalog);
      shape.requireWidth(selected.columns());
      for (int index = 0; index < types.size(); index++) {
        if (types.get(index).kind() == TypeKind.ANY) {
          types.set(index, selected.parameters().get(index));
        }
      }
    }
    shape.forEachParameter(types::set);
    List<DataType> known = List.copyOf(types);
    described.put(sql, known);
    return known;
  }

  /** What {@link #parameterTypes} has given for this text. A tool may prepare it for each run. */
  public Optional<List<DataType>> findParameterTypes(String sql) {
    return Optional.ofNullable(described.getIfPresent(sql));
  }

  /** A line for the write, and below it those of its queries. */
  public List<String> explain(
      Statement.Write statement, List<Constant> parameters, WriteShape.Targets targets) {
    WriteShape shape = planner.shape(statement, targets, catalog);
    List<String> lines = new ArrayList<>(List.of(shape.explain()));
    for (QuerySyntax query : shape.queries()) {
      Plan plan = planner.planFinite(query, parameters, catalog, sizes);
      shape.requireWidth(plan.columns());
      plan.explain().forEach(line -> lines.add("  " + line));
    }
    return lines;
  }

  /** Those of a stored table of this catalog. */
  public TableValues valuesOf(StreamSchema table) {
    TableValues known = tables.get(table.name());
    if (known == null) {
      known = new TableValues(planner, table.storedTable().orElseThrow());
      tables.put(table.name(), known);
    }
    return known;
  }
}
