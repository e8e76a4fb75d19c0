package io.sluice.planner;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import io.sluice.core.convert.Times;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.core.work.Computation;
import io.sluice.planner.analysis.Algebra;
import io.sluice.planner.analysis.Analyzer;
import io.sluice.planner.analysis.InsertedValues;
import io.sluice.planner.analysis.Parameters;
import io.sluice.planner.analysis.QuerySize;
import io.sluice.planner.analysis.WriteRewriter;
import io.sluice.planner.analysis.WriteShape;
import io.sluice.planner.catalog.ColumnOrigin;
import io.sluice.planner.catalog.ComputedColumn;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.limit.PlanningLimit;
import io.sluice.planner.parser.SqlNames;
import io.sluice.planner.parser.StatementParser;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.CalciteErrors;
import io.sluice.planner.statement.ComputedSyntax;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.Statement;
import io.sluice.planner.statement.TableElements;
import io.sluice.planner.translate.ClockMarking;
import io.sluice.planner.translate.ComputedColumns;
import io.sluice.planner.translate.FiniteTranslator;
import io.sluice.planner.translate.Translator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Parses and plans SQL. Safe for many threads. Every failure is a {@link SluiceException}. */
public final class Planner {
  private static final StreamCatalog NO_STREAMS =
      name -> {
        throw new IllegalStateException("An expression names no stream");
      };

  private final Functions functions;
  private final Supplier<Vocabulary> vocabulary;
  private final long maxNesting;
  private final WallClock clock;

  /** The types of a query's parameters, ANY where nothing tells, and its columns. */
  public record Shape(List<DataType> parameters, List<Field> columns, List<ColumnOrigin> origins) {}

  /** The loader finds the users' functions. */
  public Planner(ClassLoader plugins, long maxNesting) {
    this(plugins, maxNesting, WallClock.SYSTEM);
  }

  /** One whose statements take NOW() from that clock. */
  public Planner(ClassLoader plugins, long maxNesting, WallClock clock) {
    this.clock = clock;
    this.functions = new Functions(plugins);
    this.vocabulary = Suppliers.memoize(() -> Vocabulary.of(functions));
    this.maxNesting = maxNesting;
  }

  WallClock clock() {
    return clock;
  }

  public Vocabulary vocabulary() {
    return vocabulary.get();
  }

  public Statement parse(String sql) {
    return guarded(sql, () -> StatementParser.parse(sql, maxNesting));
  }

  public Shape describe(QuerySyntax query, StreamCatalog catalog) {
    return guarded(
        query.tree(),
        catalog,
        () -> {
          Analyzer analyzer = Analyzer.withOpenParameters(query, catalog, functions);
          List<Field> columns = new ArrayList<>(analyzer.columns());
          List<ColumnOrigin> origins = new ArrayList<>(analyzer.origins());
          if (query.changes() == ChangeSelectionSpec.IRSTREAM) {
            columns.add(0, ChangeSelectionSpec.OPERATION);
            origins.add(0, ColumnOrigin.NONE);
          }
          return new Shape(analyzer.parameterTypes(query.parameterCount()), columns, origins);
        });
  }

  public Plan plan(QuerySyntax query, List<Constant> parameters, StreamCatalog catalog) {
    return PlainViews.naming(
        catalog,
        known -> plan(query, true, query.changes(), parameters, known, UnaryOperator.identity()));
  }

  /**
   * Plans a plain SELECT, for a {@link FiniteRun}.
   *
   * @param sizes about how many rows a stream, view or table has; negative if that is unknown
   */
  public Plan planFinite(
      QuerySyntax query,
      List<Constant> parameters,
      StreamCatalog catalog,
      ToLongFunction<StreamSchema> sizes) {
    return planFinite(query, Parameters.of(parameters), catalog, sizes);
  }

  Plan planFinite(
      QuerySyntax query,
      Parameters parameters,
      StreamCatalog catalog,
      ToLongFunction<StreamSchema> sizes) {
    return guarded(
        query.tree(),
        catalog,
        () -> {
          Analyzer analyzer = Analyzer.finite(query.tree(), parameters, catalog, functions);
          return shallow(
                  FiniteTranslator.plan(
                      analyzer.toAlgebra(),
                      analyzer.columns(),
                      analyzer.streams(),
                      derived ->
                          Analyzer.finite(
                                  queryOf(derived).tree(),
                                  Parameters.of(List.of()),
                                  catalog,
                                  functions)
                              .toAlgebra(),
                      parameters.now(clock),
                      sizes))
              .withOrigins(analyzer.origins());
        });
  }

  /** Checks the query of a derived stream, which has the meaning of a subquery. */
  public Plan planDerived(QuerySyntax query, StreamCatalog catalog) {
    return PlainViews.naming(
        catalog,
        known -> plan(query, false, query.changes(), List.of(), known, UnaryOperator.identity()));
  }

  /**
   * Checks that a derived stream can have the time that it declares, as only a reader plans that.
   */
  public void checkDerivedTime(StreamSchema derived, StreamCatalog catalog) {
    String sql = "SELECT STREAM * FROM " + SqlNames.quote(derived.name());
    var unused =
        planDerived(
            ((Statement.Query) parse(sql)).query(),
            name -> name.equals(List.of(derived.name())) ? derived : catalog.require(name));
  }

  /**
   * Plans a query for a reader that keeps its result: it gives all changes, and removes only rows
   * that it gave.
   */
  public Plan planRelation(QuerySyntax query, StreamCatalog catalog) {
    return PlainViews.naming(
        catalog,
        known ->
            plan(
                query,
                false,
                ChangeSelectionSpec.IRSTREAM,
                List.of(),
                known,
                UnaryOperator.identity()));
  }

  /** As {@link #planRelation}, for a materialized view, in which NOW() is kept true. */
  public Plan planView(QuerySyntax query, StreamCatalog catalog) {
    return PlainViews.naming(
        catalog,
        known ->
            plan(
                query, false, ChangeSelectionSpec.IRSTREAM, List.of(), known, ClockMarking::apply));
  }

  /**
   * A stream with its computed columns, each of which may read those before it.
   *
   * @param declaresColumns if not, they follow the document or the columns that its format implies
   */
  public StreamSchema compute(
      StreamSchema stream, List<ComputedSyntax> columns, boolean declaresColumns, Times times) {
    List<ComputedColumn> defined = new ArrayList<>();
    for (ComputedSyntax column : columns) {
      StreamSchema before = stream.withComputed(List.copyOf(defined));
      int position = declaresColumns ? column.position() : before.visibleColumns().size();
      try {
        defined.add(
            guarded(
                column.expression(),
                name -> before,
                () -> define(column, position, before, times)));
      } catch (SluiceException e) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The computed column " + column.name() + " is refused: " + e.getMessage(),
            e);
      }
    }
    return stream.withComputed(List.copyOf(defined));
  }

  /**
   * The columns and constraints of a new table, which has those of its query if it declares none.
   * Its DEFAULTs have been checked.
   */
  public TableSchema define(Statement.CreateStoredTable create, StreamCatalog catalog) {
    TableSchema declared = create.schema();
    QuerySyntax query = create.query();
    new TableValues(this, declared).checkDefaults(clock.millis());
    return query == null
        ? declared
        : TableElements.filledBy(declared, query, describe(query, catalog).columns());
  }

  WriteShape shape(Statement.Write statement, WriteShape.Targets targets, StreamCatalog catalog) {
    return guarded(
        statement,
        () ->
            new WriteRewriter(statement, targets, functions)
                .rewrite(
                    query ->
                        describe(query, catalog).columns().stream().map(Field::name).toList()));
  }

  /** The value of an expression that reads no row, as {@link InsertedValues} gives it. */
  public @Nullable Object value(SqlNode expression, List<Constant> parameters) {
    if (expression instanceof SqlDynamicParam parameter) {
      return InsertedValues.natural(parameters.get(parameter.getIndex()));
    }
    return expression instanceof SqlLiteral literal && InsertedValues.needsNoPlan(literal)
        ? InsertedValues.of(literal)
        : InsertedValues.natural(guarded(expression, () -> evaluate(expression, parameters)));
  }

  /** The time that an ADVANCE CLOCK goes to, as {@link InsertedValues} gives it. */
  public @Nullable Object time(Statement.AdvanceClock advance, List<Constant> parameters) {
    SqlParserPos position = advance.value().getParserPosition();
    if (advance.relative()
        && !(advance.value() instanceof SqlCall || advance.value() instanceof SqlIntervalLiteral)) {
      throw SqlText.invalid(
          position,
          "the clock advances by an interval, as in INTERVAL '5' MINUTE or ? * INTERVAL '1'"
              + " SECOND");
    }
    SqlNode now = SqlStdOperatorTable.CURRENT_TIMESTAMP.createCall(position);
    // A month has no fixed length, so the sum is left to SQL.
    return value(
        advance.relative()
            ? SqlStdOperatorTable.PLUS.createCall(position, now, advance.value())
            : advance.value(),
        parameters);
  }

  /** The time that an ADVANCE goes to, as {@link InsertedValues} gives it. */
  public @Nullable Object time(Statement.Advance advance, List<Constant> parameters) {
    return guarded(
            advance, () -> Optional.ofNullable(value(requireNonNull(advance.time()), parameters)))
        .orElse(null);
  }

  private Plan plan(
      QuerySyntax query,
      boolean outermost,
      ChangeSelectionSpec changes,
      List<Constant> parameters,
      StreamCatalog catalog,
      UnaryOperator<Algebra> rewrite) {
    return guarded(
        query.tree(),
        catalog,
        () -> {
          Analyzer analyzer =
              new Analyzer(query.tree(), outermost, Parameters.of(parameters), catalog, functions);
          Algebra algebra = rewrite.apply(analyzer.toAlgebra());
          if (!outermost && algebra.emitEvery().isPresent()) {
            throw new SluiceException(
                ErrorCode.INVALID_DEFINITION,
                "EMIT_EVERY is for a reader, so write it in the query that reads this one");
          }
          List<String> names = analyzer.columns().stream().map(Field::name).toList();
          return shallow(
                  Translator.plan(
                      algebra,
                      changes,
                      !outermost && changes == ChangeSelectionSpec.IRSTREAM,
                      names,
                      analyzer.streams(),
                      derived -> rewrite.apply(algebraOf(derived, catalog))))
              .withOrigins(analyzer.origins());
        });
  }

  /** A row passes through each operator in a call, on the stack of an ordinary thread. */
  private static Plan shallow(Plan plan) {
    List<PlanNode> level = List.of(plan.root());
    for (int depth = 0; !level.isEmpty(); depth++) {
      PlanningLimit.PLAN_DEPTH.check(depth);
      level = level.stream().flatMap(node -> node.inputs().stream()).toList();
    }
    return plan;
  }

  private static SqlSelect selectOf(SqlNode expression, @Nullable SqlNode from) {
    SqlParserPos position = expression.getParserPosition();
    SqlNode item =
        SqlStdOperatorTable.AS.createCall(
            position, expression, new SqlIdentifier("value", position));
    return new SqlSelect(
        position,
        null,
        SqlNodeList.of(item),
        from,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  private ComputedColumn define(
      ComputedSyntax column, int position, StreamSchema stream, Times times) {
    SqlNode from = new SqlIdentifier(stream.name(), SqlParserPos.ZERO);
    Analyzer analyzer =
        new Analyzer(
            selectOf(column.expression(), from),
            false,
            Parameters.of(List.of()),
            name -> stream,
            functions);
    return ComputedColumns.define(column, position, analyzer.toAlgebra().root(), times);
  }

  private Constant evaluate(SqlNode expression, List<Constant> parameters) {
    QuerySize.admit(expression, NO_STREAMS);
    SqlSelect select = selectOf(expression, null);
    RelNode rel =
        new Analyzer(select, false, Parameters.of(parameters), NO_STREAMS, functions)
            .toAlgebra()
            .root();
    if (rel instanceof Values values) {
      return ConstantEvaluator.evaluate(values.getTuples().get(0).get(0));
    }
    if (rel instanceof Project project && project.getInput() instanceof Values) {
      AtomicReference<Constant> value = new AtomicReference<>();
      new Computation(bytes -> {}, clock::millis)
          .runWithin(() -> value.set(ConstantEvaluator.evaluate(project.getProjects().get(0))));
      return requireNonNull(value.get());
    }
    throw SqlText.invalid(expression.getParserPosition(), "this must be a single value");
  }

  private static QuerySyntax queryOf(StreamSchema derived) {
    return StatementParser.storedQuery(requireNonNull(derived.query()));
  }

  private Algebra algebraOf(StreamSchema derived, StreamCatalog catalog) {
    QuerySyntax query = queryOf(derived);
    StreamCatalog inputs = name -> catalog.require(name).replaying(derived.replayMillis());
    return new Analyzer(query.tree(), false, Parameters.of(List.of()), inputs, functions)
        .toAlgebra();
  }

  /** As below, for a tree that must be within the limits. */
  static <T> T guarded(SqlNode tree, StreamCatalog catalog, Supplier<T> work) {
    return guarded(
        tree,
        () -> {
          QuerySize.admit(tree, catalog);
          return work.get();
        });
  }

  /**
   * Calcite reports bad SQL in many ways, some of them assertions, and wraps what it did not throw.
   */
  private static <T> T guarded(Object subject, Supplier<T> work) {
    try {
      return Planning.run(subject, work);
    } catch (RuntimeException | AssertionError e) {
      List<Throwable> causes = Throwables.getCausalChain(e);
      Throwables.throwIfInstanceOf(Util.last(causes), Computation.Stopped.class);
      // The outermost of nested calls has it done again on a deeper stack.
      if (Util.last(causes) instanceof StackOverflowError overflow) {
        throw overflow;
      }
      for (Throwable cause : causes) {
        if (cause instanceof SluiceException known) {
          throw known;
        }
        if (cause instanceof CalciteContextException located) {
          throw SqlText.invalid(
              CalciteErrors.positionOf(located), CalciteErrors.problemOf(located));
        }
      }
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "The query cannot be planned: " + Util.last(causes).getMessage(),
          e);
    }
  }
}
