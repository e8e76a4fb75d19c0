package io.sluice.planner;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.analysis.ComparedLiterals;
import io.sluice.planner.analysis.LiteralForm;
import io.sluice.planner.analysis.Parameters;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.codegen.RunValueProgram;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.function.Placeholders.Argument;
import io.sluice.planner.parser.QueryText;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.Statement;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the plans of plain SELECTs for one catalog. A plan serves every text that differs only in
 * the literals that its filters compare with, and every binding of its parameters, as long as their
 * types are the same. Safe for many threads.
 *
 * <p>Whatever goes wrong with placeholders, the query is planned as it is written. So each error
 * comes from the same code as with no cache.
 */
public final class PlanCache {
  static final int LONGEST_SQL = 20_000;

  /**
   * In characters of SQL, with each operator as {@link #OPERATOR_WEIGHT}: some hundreds of plans.
   */
  static final int CAPACITY = 1_000_000;

  static final int OPERATOR_WEIGHT = 500;

  /** Joins are ordered anew once an input has grown or shrunk by this factor. */
  private static final int SIZE_FACTOR = 2;

  private static final RelDataType TIME = SluiceTypeFactory.INSTANCE.toCalcite(DataType.DATETIME);
  private static final RelDataType TEXT =
      SluiceTypeFactory.INSTANCE.createSqlType(SqlTypeName.VARCHAR);

  /** A plan for one run. */
  public record Bound(Statement.Query statement, Plan plan, List<Object> runValues) {}

  /** What a query takes and gives. */
  public record Described(Statement.Query statement, Planner.Shape shape) {}

  /**
   * What a plan is wanted for.
   *
   * @param ofWrite whether it is the query of a {@link WritePlan}, whose text is that of the write
   */
  record Request(
      String sql, QueryText text, List<Constant> parameters, long now, boolean ofWrite) {}

  /**
   * What the last plan of a frame took as arguments.
   *
   * @param forms by piece of the text; null where it is part of the plan
   */
  private record Lifting(List<@Nullable LiteralForm> forms, BitSet freeParameters) {}

  /** Has the type of each free argument, and the value of each other one. */
  private record Key(List<String> frame, List<Object> arguments) {}

  /** Its arguments are those that it was planned with. */
  private record Entry(
      Statement.Query statement,
      Plan plan,
      RunValueProgram program,
      List<@Nullable Argument> arguments,
      Map<StreamSchema, Long> sizes,
      int weight) {}

  private final Planner planner;
  private final StreamCatalog catalog;
  private final ToLongFunction<StreamSchema> sizes;
  private final WritePlans writes;
  private final Cache<List<String>, Lifting> liftings =
      CacheBuilder.newBuilder()
          .maximumWeight(CAPACITY)
          .<List<String>, Lifting>weigher(
              (frame, lifting) -> OPERATOR_WEIGHT + frame.stream().mapToInt(String::length).sum())
          .build();
  private final Cache<Key, Entry> plans =
      CacheBuilder.newBuilder()
          .maximumWeight(CAPACITY)
          .<Key, Entry>weigher((key, entry) -> entry.weight)
          .build();
  private final Cache<String, Described> shapes =
      CacheBuilder.newBuilder()
          .maximumWeight(CAPACITY)
          .<String, Described>weigher((sql, shape) -> OPERATOR_WEIGHT + sql.length())
          .build();

  /** The catalog must never change. */
  public PlanCache(Planner planner, StreamCatalog catalog, ToLongFunction<StreamSchema> sizes) {
    this.planner = planner;
    this.catalog = catalog;
    this.sizes = sizes;
    this.writes = new WritePlans(planner, catalog, sizes, this);
  }

  /** Those of the same catalog, whose queries are kept here. */
  public WritePlans writes() {
    return writes;
  }

  /** The kept plan for any SQL text, which it does not parse. */
  public Optional<Bound> find(String sql, List<Constant> parameters) {
    return sql.length() > LONGEST_SQL
        ? Optional.empty()
        : find(request(sql, parameters, planner.clock().millis()));
  }

  Optional<Bound> find(Request request) {
    Lifting lifting = liftings.getIfPresent(request.text.frame());
    if (lifting == null) {
      return Optional.empty();
    }
    List<@Nullable Argument> arguments = arguments(request, lifting);
    Entry entry = plans.getIfPresent(key(request, arguments));
    return entry == null || isOutgrown(entry) ? Optional.empty() : bind(entry, arguments);
  }

  static Request request(String sql, List<Constant> parameters, long now) {
    return new Request(sql, QueryText.of(sql), parameters, now, false);
  }

  /** Plans the plain SELECT that was parsed from the text, and keeps the plan if it can. */
  public Bound plan(String sql, Statement.Query statement, List<Constant> parameters) {
    return plan(request(sql, parameters, planner.clock().millis()), statement);
  }

  Bound plan(Request request, Statement.Query statement) {
    Optional<Bound> kept;
    try {
      kept =
          request.sql.length() > LONGEST_SQL
              ? Optional.empty()
              : Planner.guarded(statement.query().tree(), catalog, () -> lift(request, statement));
    } catch (SluiceException e) {
      if (e.code() == ErrorCode.LIMIT_EXCEEDED) {
        throw e;
      }
      kept = Optional.empty();
    }
    return kept.orElseGet(() -> planAsWritten(statement, request.parameters, request.now));
  }

  Bound planAsWritten(Statement.Query statement, List<Constant> parameters, long now) {
    return new Bound(
        statement,
        planner.planFinite(statement.query(), Parameters.at(now, parameters), catalog, sizes),
        List.of());
  }

  /** What {@link #describe} has given for this text. A tool may prepare a query for each run. */
  public Optional<Described> findShape(String sql) {
    return Optional.ofNullable(shapes.getIfPresent(sql));
  }

  public Planner.Shape describe(String sql, Statement.Query statement) {
    Planner.Shape shape = planner.describe(statement.query(), catalog);
    shapes.put(sql, new Described(statement, shape));
    return shape;
  }

  private Optional<Bound> lift(Request request, Statement.Query statement) {
    QueryText text = request.text;
    List<Constant> parameters = request.parameters;
    int firstPiece = 1 + parameters.size();
    List<@Nullable LiteralForm> forms =
        new ArrayList<>(Collections.nCopies(text.pieces().size(), null));
    IdentityHashMap<SqlNode, Integer> nodes = new IdentityHashMap<>();
    SqlText places = new SqlText(request.sql);
    for (SqlNode node : ComparedLiterals.in(statement.query().tree(), request.ofWrite)) {
      LiteralForm form = LiteralForm.of(node);
      int piece = form == null ? -1 : pieceOf(node.getParserPosition(), form, text, places);
      if (node instanceof SqlDynamicParam parameter) {
        nodes.put(node, 1 + parameter.getIndex());
      } else if (form != null && piece >= 0 && form.read(text.pieces().get(piece).text()) != null) {
        forms.set(piece, form);
        nodes.put(node, firstPiece + piece);
      }
    }
    BitSet free = new BitSet();
    free.set(0, parameters.size());
    Lifting lifting = new Lifting(forms, free);
    List<@Nullable Argument> arguments = arguments(request, lifting);
    Placeholders placeholders = new Placeholders(arguments);
    Map<StreamSchema, Long> asked = new HashMap<>();
    Plan plan =
        planner.planFinite(
            statement.query(),
            Parameters.lifting(parameters, placeholders, nodes),
            catalog,
            stream -> asked.computeIfAbsent(stream, sizes::applyAsLong));
    Entry entry =
        new Entry(
            statement,
            plan,
            new RunValueProgram(placeholders),
            arguments,
            asked,
            weight(request.sql, parameters, plan));
    if (placeholders.isFree(Placeholders.NOW)) {
      IntStream.range(0, parameters.size())
          .forEach(index -> free.set(index, placeholders.isFree(1 + index)));
      IntStream.range(0, forms.size())
          .filter(piece -> !placeholders.isFree(firstPiece + piece))
          .forEach(piece -> forms.set(piece, null));
      liftings.put(text.frame(), lifting);
      plans.put(key(request, arguments(request, lifting)), entry);
    }
    return bind(entry, arguments);
  }

  /** The piece that is the whole literal, less its keyword; or -1. */
  static int pieceOf(SqlParserPos literal, LiteralForm form, QueryText text, SqlText places) {
    if (literal.getLineNum() <= 0) {
      return -1;
    }
    int start = places.offset(literal.getLineNum(), literal.getColumnNum());
    int end = places.offset(literal.getEndLineNum(), literal.getEndColumnNum()) + 1;
    int first = text.firstFrom(start);
    return first >= 0
            && text.pieces().get(first).end() == end
            && (form.hasKeyword() || text.pieces().get(first).start() == start)
        ? first
        : -1;
  }

  /** The time, the parameters and the pieces; null for each that is part of the plan. */
  private static List<@Nullable Argument> arguments(Request request, Lifting lifting) {
    List<@Nullable Argument> arguments = new ArrayList<>();
    arguments.add(new Argument(TIME, request.now));
    for (int index = 0; index < request.parameters.size(); index++) {
      arguments.add(
          lifting.freeParameters.get(index) ? argument(request.parameters.get(index)) : null);
    }
    for (int piece = 0; piece < request.text.pieces().size(); piece++) {
      LiteralForm form = lifting.forms.get(piece);
      arguments.add(form == null ? null : form.read(request.text.pieces().get(piece).text()));
    }
    if (request.ofWrite) {
      // A write has many texts, and would need a plan for each combination of their lengths.
      arguments.replaceAll(
          one ->
              one != null && one.value() instanceof String text ? new Argument(TEXT, text) : one);
    }
    return arguments;
  }

  private static @Nullable Argument argument(Constant parameter) {
    Object value = parameter.value();
    if (value instanceof String text) {
      return LiteralForm.ofText(text);
    }
    return value == null
        ? null
        : new Argument(SluiceTypeFactory.INSTANCE.toCalcite(parameter.type()), value);
  }

  private static Key key(Request request, List<@Nullable Argument> arguments) {
    List<Object> parts = new ArrayList<>(request.parameters);
    request.text.pieces().forEach(piece -> parts.add(piece.text()));
    for (int index = 0; index < parts.size(); index++) {
      Argument free = arguments.get(1 + index);
      if (free != null) {
        parts.set(index, free.type());
      }
    }
    return new Key(request.text.frame(), parts);
  }

  private static Optional<Bound> bind(Entry entry, List<@Nullable Argument> arguments) {
    return entry
        .program
        .compute(
            index ->
                requireNonNull(
                    arguments.get(index) == null
                        ? entry.arguments.get(index)
                        : arguments.get(index)))
        .map(values -> new Bound(entry.statement, entry.plan, values));
  }

  private boolean isOutgrown(Entry entry) {
    for (Map.Entry<StreamSchema, Long> then : entry.sizes.entrySet()) {
      long now = sizes.applyAsLong(then.getKey());
      if (now != then.getValue()
          && Math.max(now, then.getValue()) > SIZE_FACTOR * Math.min(now, then.getValue())) {
        return true;
      }
    }
    return false;
  }

  private static int weight(String sql, List<Constant> parameters, Plan plan) {
    long given =
        parameters.stream().mapToLong(parameter -> ValueSizes.estimate(parameter.value())).sum();
    return Ints.saturatedCast(sql.length() + given + OPERATOR_WEIGHT * plan.nodeCount());
  }
}
