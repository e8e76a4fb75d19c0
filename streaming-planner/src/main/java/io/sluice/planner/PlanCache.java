package io.sluice.planner;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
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
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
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
  private static final int LONGEST_SQL = 20_000;

  /**
   * In characters of SQL, with each operator as {@link #OPERATOR_WEIGHT}: some hundreds of plans.
   */
  private static final int CAPACITY = 1_000_000;

  private static final int OPERATOR_WEIGHT = 500;

  /** Joins are ordered anew once an input has grown or shrunk by this factor. */
  private static final int SIZE_FACTOR = 2;

  /** A plan for one run. */
  public record Bound(Statement.Query statement, Plan plan, List<Object> runValues) {}

  /** What a query takes and gives. */
  public record Described(Statement.Query statement, Planner.Shape shape) {}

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
  }

  /** The kept plan for any SQL text, which it does not parse. */
  public Optional<Bound> find(String sql, List<Constant> parameters) {
    if (sql.length() > LONGEST_SQL) {
      return Optional.empty();
    }
    QueryText text = QueryText.of(sql);
    Lifting lifting = liftings.getIfPresent(text.frame());
    if (lifting == null) {
      return Optional.empty();
    }
    List<@Nullable Argument> arguments = arguments(text, parameters, lifting);
    Entry entry = plans.getIfPresent(key(text, parameters, arguments));
    return entry == null || isOutgrown(entry) ? Optional.empty() : bind(entry, arguments);
  }

  /** Plans the plain SELECT that was parsed from the text, and keeps the plan if it can. */
  public Bound plan(String sql, Statement.Query statement, List<Constant> parameters) {
    Optional<Bound> kept;
    try {
      kept =
          sql.length() > LONGEST_SQL
              ? Optional.empty()
              : Planner.guarded(
                  statement.query().tree(), catalog, () -> lift(sql, statement, parameters));
    } catch (SluiceException e) {
      if (e.code() == ErrorCode.LIMIT_EXCEEDED) {
        throw e;
      }
      kept = Optional.empty();
    }
    return kept.orElseGet(
        () ->
            new Bound(
                statement,
                planner.planFinite(statement.query(), parameters, catalog, sizes),
                List.of()));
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

  private Optional<Bound> lift(String sql, Statement.Query statement, List<Constant> parameters) {
    QueryText text = QueryText.of(sql);
    int firstPiece = 1 + parameters.size();
    List<@Nullable LiteralForm> forms =
        new ArrayList<>(Collections.nCopies(text.pieces().size(), null));
    IdentityHashMap<SqlNode, Integer> nodes = new IdentityHashMap<>();
    SqlText places = new SqlText(sql);
    for (SqlNode node : ComparedLiterals.in(statement.query().tree())) {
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
    List<@Nullable Argument> arguments = arguments(text, parameters, lifting);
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
            weight(sql, parameters, plan));
    if (placeholders.isFree(Placeholders.NOW)) {
      IntStream.range(0, parameters.size())
          .forEach(index -> free.set(index, placeholders.isFree(1 + index)));
      IntStream.range(0, forms.size())
          .filter(piece -> !placeholders.isFree(firstPiece + piece))
          .forEach(piece -> forms.set(piece, null));
      liftings.put(text.frame(), lifting);
      plans.put(key(text, parameters, arguments(text, parameters, lifting)), entry);
    }
    return bind(entry, arguments);
  }

  /** The piece that is the whole literal, less its keyword; or -1. */
  private static int pieceOf(
      SqlParserPos literal, LiteralForm form, QueryText text, SqlText places) {
    if (literal.getLineNum() <= 0) {
      return -1;
    }
    int start = places.offset(literal.getLineNum(), literal.getColumnNum());
    int end = places.offset(literal.getEndLineNum(), literal.getEndColumnNum()) + 1;
    int first = Iterables.indexOf(text.pieces(), piece -> piece.start() >= start);
    return first >= 0
            && text.pieces().get(first).end() == end
            && (form.hasKeyword() || text.pieces().get(first).start() == start)
        ? first
        : -1;
  }

  /** The time, the parameters and the pieces; null for each that is part of the plan. */
  private List<@Nullable Argument> arguments(
      QueryText text, List<Constant> parameters, Lifting lifting) {
    List<@Nullable Argument> arguments = new ArrayList<>();
    arguments.add(argument(new Constant(DataType.DATETIME, planner.clock().millis())));
    for (int index = 0; index < parameters.size(); index++) {
      arguments.add(lifting.freeParameters.get(index) ? argument(parameters.get(index)) : null);
    }
    for (int piece = 0; piece < text.pieces().size(); piece++) {
      LiteralForm form = lifting.forms.get(piece);
      arguments.add(form == null ? null : form.read(text.pieces().get(piece).text()));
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

  private static Key key(
      QueryText text, List<Constant> parameters, List<@Nullable Argument> arguments) {
    List<Object> parts = new ArrayList<>(parameters);
    text.pieces().forEach(piece -> parts.add(piece.text()));
    for (int index = 0; index < parts.size(); index++) {
      Argument free = arguments.get(1 + index);
      if (free != null) {
        parts.set(index, free.type());
      }
    }
    return new Key(text.frame(), parts);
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
