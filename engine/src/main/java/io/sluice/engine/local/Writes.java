package io.sluice.engine.local;

import com.google.common.primitives.ImmutableLongArray;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.catalog.TargetColumns;
import io.sluice.engine.finite.QueryRows;
import io.sluice.engine.table.TableEdit;
import io.sluice.engine.table.Transaction;
import io.sluice.engine.visibility.Visibility;
import io.sluice.planner.PlanCache;
import io.sluice.planner.TableValues;
import io.sluice.planner.WritePlan;
import io.sluice.planner.WritePlans;
import io.sluice.planner.analysis.WriteShape;
import io.sluice.planner.analysis.WriteShape.Action;
import io.sluice.planner.analysis.WriteShape.Value;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.finite.SingleRow;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one connection's INSERT, UPDATE, DELETE, MERGE and TRUNCATE, and takes its appenders' rows.
 */
final class Writes {
  private static final int MOST_WARNINGS = 100;

  /** What a statement did with each list of parameters. */
  record Counts(ImmutableLongArray each, List<String> warnings) {}

  private final EngineParts parts;
  private final Caller caller;
  private final Visibility visibility;
  private final Transaction transaction;
  private final StreamWriter streams;

  Writes(
      EngineParts parts,
      Caller caller,
      Visibility visibility,
      Transaction transaction,
      StreamWriter streams) {
    this.parts = parts;
    this.caller = caller;
    this.visibility = visibility;
    this.transaction = transaction;
    this.streams = streams;
  }

  WritePlan prepare(String sql, Statement.Write statement, Catalog catalog) {
    return plans(catalog).prepare(sql, statement, new Targets(catalog));
  }

  List<DataType> parameterTypes(String sql, Statement.Write statement, Catalog catalog) {
    return planning(
        () -> plans(catalog).parameterTypes(sql, prepare(sql, statement, catalog).shape()));
  }

  List<String> explain(Statement.Write statement, List<Constant> parameters, Catalog catalog) {
    return planning(() -> plans(catalog).explain(statement, parameters, new Targets(catalog)));
  }

  /** Runs a statement once for each list of parameters, all or nothing. */
  Counts run(String sql, WritePlan plan, List<List<Constant>> parameterLists, Catalog catalog) {
    Run run = new Run(sql, plan, catalog);
    WriteShape shape = plan.shape();
    long[] counts;
    if (shape.target().storedTable().isPresent()) {
      counts = transaction.statement(() -> run.onTable(parameterLists));
    } else if (shape.statement() instanceof Statement.InsertSelect) {
      counts =
          transaction.statement(
              () -> parameterLists.stream().mapToLong(run::selectIntoStream).toArray());
    } else {
      counts = run.insertIntoStream(parameterLists);
    }
    return new Counts(ImmutableLongArray.copyOf(counts), List.copyOf(run.warnings));
  }

  /** Gives a new table the rows of a query, and says how many they were. */
  long fill(
      TableEdit edit,
      TableSchema table,
      QuerySyntax query,
      Catalog catalog,
      Consumer<String> warnings) {
    Plan plan =
        planning(
            () -> parts.planner.planFinite(query, List.of(), catalog, parts.plans.sizes(catalog)));
    TableValues values = new TableValues(parts.planner, table);
    return read(
        query.text(),
        new PlanCache.Bound(new Statement.Query(query, false), plan, List.of()),
        catalog,
        warnings,
        rows -> add(edit, values, rows, plan.columns()));
  }

  /** Whether {@link #fill} would give a table rows that only admins may read. */
  boolean copiesErrors(QuerySyntax query, Catalog catalog) {
    return visibility.copiesErrors(
        planning(() -> parts.planner.planFinite(query, List.of(), catalog, input -> 0)), catalog);
  }

  void truncate(Statement.Truncate statement, Catalog catalog) {
    if (streams.truncateReplaced(statement.table(), catalog)) {
      return;
    }
    CatalogEntry table = entryOf(storedTable(statement.table(), catalog, "TRUNCATE"), catalog);
    var unused = transaction.statement(() -> transaction.edit(table).clear());
  }

  List<Field> appendColumns(String name, Catalog catalog) {
    StreamSchema target = catalog.require(List.of(name));
    return (target.storedTable().isPresent()
            ? target
            : StreamWriter.memoryStream(List.of(name), catalog).schema())
        .storedColumns();
  }

  void append(String name, List<Field> columns, Rows rows, Catalog catalog) {
    StreamSchema target = catalog.require(List.of(name));
    if (target.storedTable().isEmpty()) {
      streams.append(StreamWriter.memoryStream(List.of(name), catalog), columns, rows);
      return;
    }
    StreamWriter.requireSameColumns(target, columns);
    var unused =
        transaction.statement(
            () ->
                add(
                    transaction.edit(entryOf(target, catalog)),
                    plans(catalog).valuesOf(target),
                    rows,
                    columns));
  }

  static Constant valueAt(Rows rows, List<Field> fields, int row, int column) {
    DataType type = fields.get(column).type();
    return new Constant(type, rows.column(column).box(row, type));
  }

  /** Adds rows that have values for the table's first columns. */
  private int add(TableEdit edit, TableValues values, Rows rows, List<Field> fields) {
    Rows whole;
    try {
      whole =
          values.complete(
              rows,
              fields,
              IntStream.range(0, fields.size()).boxed().toList(),
              parts.workers.clock().millis());
    } catch (SluiceException e) {
      throw TableWriter.unchanged(e);
    }
    edit.add(whole);
    return rows.size();
  }

  /** Gives a query's rows to a reader on this thread, and adds up what that returns. */
  private long read(
      String sql,
      PlanCache.Bound query,
      Catalog catalog,
      Consumer<String> warnings,
      ToIntFunction<Rows> reader) {
    if (SingleRow.isGivenBy(query.plan().root())) {
      Supplier<Rows> row = () -> SingleRow.compute(query.plan(), query.runValues(), 1);
      // As a part of planning, a slow expression is listed and can be cancelled by an admin.
      return reader.applyAsInt(
          SingleRow.mayRunLong(query.plan())
              ? planning(() -> Planning.run(query, row))
              : row.get());
    }
    QueryRows rows = new QueryRows(warnings);
    Outcome.Result result =
        visibility.start(
            query.plan(),
            catalog,
            visible ->
                parts.plainSelects.startForWrite(
                    caller, sql, visible, query.runValues(), catalog, transaction, rows));
    long[] sum = {0};
    rows.read(result.query(), batch -> sum[0] += reader.applyAsInt(batch));
    return sum[0];
  }

  /**
   * Plans a write's queries so that it is listed and can be cancelled, as a SELECT's planning is.
   */
  private <T> T planning(Supplier<T> work) {
    return StatementPlanning.of(parts, caller, planning -> planning.planned(work.get()));
  }

  private WritePlans plans(Catalog catalog) {
    return parts.plans.of(catalog).writes();
  }

  private static CatalogEntry entryOf(StreamSchema table, Catalog catalog) {
    return catalog.require(ObjectName.stream(table.name()));
  }

  private static StreamSchema storedTable(List<String> name, Catalog catalog, String statement) {
    StreamSchema target = catalog.require(name);
    if (target.storedTable().isEmpty()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "%s is %s and cannot be changed; %s takes a table that CREATE TABLE has made with no WITH"
              .formatted(target.displayName(), StreamWriter.kindOf(target), statement));
    }
    return target;
  }

  private record Targets(Catalog catalog) implements WriteShape.Targets {
    @Override
    public StreamSchema require(Statement.Write statement) {
      if (statement instanceof Statement.Insert || statement instanceof Statement.InsertSelect) {
        StreamSchema target = catalog.require(statement.into());
        return target.storedTable().isPresent()
                || ReplacedTableWriter.of(statement.into(), catalog).isPresent()
            ? target
            : StreamWriter.memoryStream(statement.into(), catalog).schema();
      }
      return storedTable(statement.into(), catalog, "an UPDATE, DELETE or MERGE");
    }

    @Override
    public List<Field> columns(List<String> names, StreamSchema target) {
      return catalog
          .base(target)
          .map(stream -> TargetColumns.of(names, stream))
          .orElseGet(() -> TargetColumns.of(names, target));
    }
  }

  /** One statement, or one batch of it. */
  private final class Run {
    private final String sql;
    private final WritePlan plan;
    private final WriteShape shape;
    private final Catalog catalog;
    private final Queue<String> warnings = new ConcurrentLinkedQueue<>();
    private long now = parts.workers.clock().millis();

    Run(String sql, WritePlan plan, Catalog catalog) {
      this.sql = sql;
      this.plan = plan;
      this.shape = plan.shape();
      this.catalog = catalog;
    }

    long[] onTable(List<List<Constant>> parameterLists) {
      // Its snapshot and its time come after those of the writer that it has waited for.
      TableEdit edit = transaction.edit(entryOf(shape.target(), catalog));
      now = parts.workers.clock().millis();
      TableWriter writer =
          new TableWriter(plan, plans(catalog).valuesOf(shape.target()), edit, now);
      long[] counts =
          shape.statement() instanceof Statement.Insert
              ? insertIntoTable(parameterLists, writer)
              : change(parameterLists, writer);
      // The last moment at which a statement that was told to stop can still change nothing.
      QueryRows.checkStopped();
      return counts;
    }

    private long[] change(List<List<Constant>> parameterLists, TableWriter writer) {
      long[] counts = new long[parameterLists.size()];
      for (int index = 0; index < counts.length; index++) {
        List<Constant> parameters = parameterLists.get(index);
        PlanCache.Bound query = queries(parameters).get(0);
        counts[index] =
            read(
                sql,
                query,
                catalog,
                this::warn,
                rows -> writer.change(rows, query.plan().columns(), parameters));
        writer.edit().finish();
      }
      return counts;
    }

    long[] insertIntoStream(List<List<Constant>> parameterLists) {
      List<List<@Nullable Object>> rows = new ArrayList<>();
      parameterLists.forEach(parameters -> addValues(queries(parameters), parameters, rows));
      streams.insert(shape, rows, 0, catalog);
      return RowArrays.repeat(shape.actions().size(), parameterLists.size());
    }

    long selectIntoStream(List<Constant> parameters) {
      PlanCache.Bound query = queries(parameters).get(0);
      List<Field> fields = query.plan().columns();
      int[] written = {0};
      return read(
          sql,
          query,
          catalog,
          this::warn,
          batch -> {
            List<List<@Nullable Object>> rows = new ArrayList<>(batch.size());
            for (int row = 0; row < batch.size(); row++) {
              int current = row;
              rows.add(
                  valuesOf(
                      shape.actions().get(0),
                      parameters,
                      column -> valueAt(batch, fields, current, column)));
            }
            streams.insert(shape, rows, written[0], catalog);
            written[0] += rows.size();
            return rows.size();
          });
    }

    private long[] insertIntoTable(List<List<Constant>> parameterLists, TableWriter writer) {
      List<List<@Nullable Object>> rows = new ArrayList<>();
      int written = 0;
      for (List<Constant> parameters : parameterLists) {
        List<PlanCache.Bound> queries = queries(parameters);
        // A subquery sees the rows of the earlier lists.
        if (rows.size() >= Batch.PREFERRED_SIZE
            || (!rows.isEmpty()
                && queries.stream().anyMatch(query -> !query.plan().streams().isEmpty()))) {
          writer.insert(rows, written);
          written += rows.size();
          rows.clear();
        }
        addValues(queries, parameters, rows);
      }
      if (!rows.isEmpty()) {
        writer.insert(rows, written);
      }
      return RowArrays.repeat(shape.actions().size(), parameterLists.size());
    }

    /** Adds the rows of an INSERT ... VALUES. */
    private void addValues(
        List<PlanCache.Bound> queries,
        List<Constant> parameters,
        List<List<@Nullable Object>> rows) {
      List<Constant> selected = new ArrayList<>();
      for (PlanCache.Bound query : queries) {
        List<Field> fields = query.plan().columns();
        var unused =
            read(
                sql,
                query,
                catalog,
                this::warn,
                row -> {
                  for (int column = 0; column < fields.size(); column++) {
                    selected.add(valueAt(row, fields, 0, column));
                  }
                  return 1;
                });
      }
      for (Action action : shape.actions()) {
        rows.add(valuesOf(action, parameters, selected::get));
      }
    }

    private List<@Nullable Object> valuesOf(
        Action action, List<Constant> parameters, IntFunction<Constant> selected) {
      List<@Nullable Object> values = new ArrayList<>(action.values().size());
      for (Value value : action.values()) {
        values.add(
            plan.valueOf(value, shape.columns().get(values.size()).type(), parameters, selected));
      }
      return values;
    }

    private List<PlanCache.Bound> queries(List<Constant> parameters) {
      WritePlans plans = plans(catalog);
      List<PlanCache.Bound> queries =
          plans
              .findQueries(plan, parameters, now)
              .orElseGet(
                  () ->
                      planning(
                          () -> plans.planQueries(plan, parameters, now, new Targets(catalog))));
      for (PlanCache.Bound query : queries) {
        shape.requireWidth(query.plan().columns());
        if (!(shape.statement() instanceof Statement.Delete)
            && visibility.copiesErrors(query.plan(), catalog)) {
          parts.catalog.markCopyOfErrors(ObjectName.stream(shape.target().name()));
        }
      }
      return queries;
    }

    private void warn(String message) {
      if (warnings.size() < MOST_WARNINGS && !warnings.contains(message)) {
        warnings.add(message);
      }
    }
  }
}
