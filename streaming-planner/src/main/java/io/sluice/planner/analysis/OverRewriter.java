package io.sluice.planner.analysis;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.relational.Frame;
import io.sluice.core.relational.Ranking;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.OverOperator;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Rewrites aggregates, functions with OVER, and eKuiper's analytic functions, which need none. */
final class OverRewriter {
  private static final Set<String> ANALYTIC = Set.of("LAG", "LATEST", "HAD_CHANGED", "CHANGED_COL");
  private static final Set<String> RANKINGS = Set.of("ROW_NUMBER", "RANK", "DENSE_RANK");

  /** A call, freed of the clauses that follow it. */
  private record Parts(
      SqlCall function, boolean ignoreNulls, @Nullable SqlNode filter, @Nullable SqlNode over) {
    static Parts of(SqlCall call) {
      SqlNode over = call.getKind() == SqlKind.OVER ? call.operand(1) : null;
      SqlCall inner = over == null ? call : call.operand(0);
      SqlNode filter = inner.getKind() == SqlKind.FILTER ? inner.operand(1) : null;
      inner = filter == null ? inner : inner.operand(0);
      boolean ignoreNulls = inner.getKind() == SqlKind.IGNORE_NULLS;
      return new Parts(
          ignoreNulls || inner.getKind() == SqlKind.RESPECT_NULLS ? inner.operand(0) : inner,
          ignoreNulls,
          filter,
          over);
    }
  }

  private final ExpressionRewriter expressions;
  private final FromScope scope;
  private final Functions functions;
  private final SqlNodeList namedWindows;

  OverRewriter(
      ExpressionRewriter expressions,
      FromScope scope,
      Functions functions,
      SqlNodeList namedWindows) {
    this.expressions = expressions;
    this.scope = scope;
    this.functions = functions;
    this.namedWindows = namedWindows;
  }

  /** Nothing if the call is of none of these kinds. */
  Optional<SqlNode> rewrite(SqlCall call) {
    Parts parts = Parts.of(call);
    String name = SqlNodes.functionName(parts.function);
    Optional<AggregateOperator> aggregate =
        parts.function.getOperator() instanceof SqlFunction
            ? functions.aggregate(name)
            : Optional.empty();
    if (aggregate.isPresent()) {
      return Optional.of(aggregate(aggregate.get(), parts));
    }
    if (ANALYTIC.contains(name) && parts.filter == null) {
      return Optional.of(analytic(name, parts));
    }
    if (RANKINGS.contains(name)
        && parts.over != null
        && parts.filter == null
        && parts.function.operandCount() == 0) {
      return Optional.of(
          over(new OverOperator.Rank(Ranking.Kind.valueOf(name)), List.of(), parts, false));
    }
    if (name.equals("LEAD")) {
      throw SqlText.unsupported(
          call.getParserPosition(),
          "LEAD needs rows that have not come yet; use LAG from the later row");
    }
    if (RANKINGS.contains(name)) {
      throw SqlNodes.invalid(call, "write " + name + "() OVER (PARTITION BY ... ORDER BY ...)");
    }
    if (!parts.function.equals(call)
        || call.getKind() == SqlKind.WITHIN_GROUP
        || call.getOperator().isAggregator()) {
      String called =
          call.getKind() == SqlKind.WITHIN_GROUP ? SqlNodes.functionName(call.operand(0)) : name;
      throw SqlText.unsupported(
          call.getParserPosition(),
          called + " is not an aggregate that runs on a stream; " + functions.advice(called));
    }
    return Optional.empty();
  }

  private SqlNode aggregate(AggregateOperator named, Parts parts) {
    SqlCall call = parts.function;
    List<SqlNode> written = call.getOperandList();
    boolean ignoreNulls = parts.ignoreNulls;
    if (named.function() == AggregateKind.LAST_VALUE && written.size() == 2) {
      // eKuiper's last_value(column, ignoreNull).
      ignoreNulls = SqlLiterals.flag(written.get(1), "the second argument of last_value");
      written = written.subList(0, 1);
    }
    AggregateOperator function = ignoreNulls ? named.ignoringNulls() : named;
    List<SqlNode> arguments;
    if (written.size() == 1 && written.get(0) instanceof SqlIdentifier star && star.isStar()) {
      arguments =
          function.function() == AggregateKind.COUNT ? List.of() : List.of(scope.wholeEvent(star));
    } else {
      arguments = written.stream().map(expressions::rewrite).toList();
    }
    SqlLiteral quantifier = call.getFunctionQuantifier();
    if (parts.over != null) {
      boolean distinct = quantifier != null && quantifier.getValue() == SqlSelectKeyword.DISTINCT;
      return over(
          new OverOperator.Aggregation(
              function,
              distinct,
              frame(window(parts)),
              window(parts).stream().anyMatch(OverRewriter::hasNumericRange)),
          arguments,
          parts,
          false);
    }
    SqlCall aggregate = function.createCall(quantifier, call.getParserPosition(), arguments);
    return parts.filter == null
        ? aggregate
        : SqlStdOperatorTable.FILTER.createCall(
            call.getParserPosition(), aggregate, expressions.condition(parts.filter));
  }

  private SqlNode analytic(String name, Parts parts) {
    SqlCall call = parts.function;
    SqlParserPos position = call.getParserPosition();
    int count = call.operandCount();
    if (name.equals("LAG") && count >= 1 && count <= 3) {
      long offset = count > 1 ? SqlLiterals.count(call.operand(1), 0, "the offset of LAG") : 1;
      List<SqlNode> values =
          count > 2 ? List.of(call.operand(0), call.operand(2)) : List.of(call.operand(0));
      return over(
          new OverOperator.Lag(offset, parts.ignoreNulls),
          values.stream().map(expressions::rewrite).toList(),
          parts,
          parts.over == null);
    }
    if (name.equals("LATEST") && (count == 1 || count == 2)) {
      OverOperator.Computation last =
          new OverOperator.Aggregation(
              AggregateOperator.of(AggregateKind.LAST_NON_NULL),
              false,
              Frame.rows(Frame.UNBOUNDED),
              false);
      SqlNode latest = over(last, List.of(expressions.rewrite(call.operand(0))), parts, true);
      return count == 1
          ? latest
          : SqlStdOperatorTable.COALESCE.createCall(
              position, latest, expressions.rewrite(call.operand(1)));
    }
    if (name.equals("HAD_CHANGED") && count >= 2) {
      return call.getOperandList().stream()
          .skip(1)
          .map(value -> changed(value, parts))
          .reduce((left, right) -> SqlStdOperatorTable.OR.createCall(position, left, right))
          .orElseThrow();
    }
    if (name.equals("CHANGED_COL")
        && count == 2
        && !SqlUtil.isNullLiteral(call.operand(1), false)) {
      return new SqlCase(
          position,
          null,
          SqlNodeList.of(changed(call.operand(1), parts)),
          SqlNodeList.of(expressions.rewrite(call.operand(1))),
          SqlLiteral.createNull(position));
    }
    throw SqlNodes.invalid(
        call,
        switch (name) {
          case "LAG" -> "write LAG(value [, offset [, default]])";
          case "LATEST" -> "write latest(value [, default])";
          case "HAD_CHANGED" -> "write had_changed(ignoreNull, value, ...)";
          default -> "write changed_col(ignoreNull, value)";
        });
  }

  private SqlNode changed(SqlNode value, Parts parts) {
    SqlParserPos position = value.getParserPosition();
    boolean ignoreNulls =
        SqlLiterals.flag(parts.function.operand(0), "the first argument, ignoreNull,");
    SqlNode previous =
        over(
            new OverOperator.Lag(1, ignoreNulls), List.of(expressions.rewrite(value)), parts, true);
    SqlNode differs =
        SqlStdOperatorTable.IS_DISTINCT_FROM.createCall(
            position, expressions.rewrite(value), previous);
    return ignoreNulls
        ? SqlStdOperatorTable.AND.createCall(
            position,
            SqlStdOperatorTable.IS_NOT_NULL.createCall(position, expressions.rewrite(value)),
            differs)
        : differs;
  }

  private SqlNode over(
      OverOperator.Computation computation,
      List<SqlNode> arguments,
      Parts parts,
      boolean beforeWhere) {
    SqlParserPos position = parts.function.getParserPosition();
    List<SqlNode> operands = new ArrayList<>(arguments);
    operands.add(
        Objects.requireNonNullElse(
            expressions.condition(parts.filter), SqlLiteral.createBoolean(true, position)));
    List<OverOperator.Direction> directions = new ArrayList<>();
    List<SqlWindow> window = window(parts);
    window.forEach(
        part -> part.getPartitionList().forEach(key -> operands.add(expressions.rewrite(key))));
    for (SqlWindow part : window) {
      for (SqlNode key : part.getOrderList()) {
        boolean placesNulls = key.isA(EnumSet.of(SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST));
        SqlNode directed = placesNulls ? ((SqlCall) key).operand(0) : key;
        boolean descending = directed.getKind() == SqlKind.DESCENDING;
        operands.add(expressions.rewrite(descending ? ((SqlCall) directed).operand(0) : directed));
        // Unless told otherwise a NULL comes last, so that it never wins a top place.
        directions.add(
            new OverOperator.Direction(descending, key.getKind() == SqlKind.NULLS_FIRST));
      }
    }
    return new OverOperator(computation, arguments.size(), directions, beforeWhere, position)
        .createCall(position, operands);
  }

  /**
   * The specification after OVER and the named ones that it builds on, the first of those first.
   */
  private List<SqlWindow> window(Parts parts) {
    List<SqlWindow> chain = new ArrayList<>();
    for (SqlNode next = parts.over; next != null; next = chain.get(0).getRefName()) {
      SqlWindow window = next instanceof SqlWindow written ? written : named((SqlIdentifier) next);
      if (chain.contains(window)) {
        throw SqlNodes.invalid(next, "the window " + next + " is defined by itself");
      }
      chain.add(0, window);
    }
    return chain;
  }

  private SqlWindow named(SqlIdentifier name) {
    return namedWindows.stream()
        .map(SqlWindow.class::cast)
        .filter(window -> name.getSimple().equalsIgnoreCase(String.valueOf(window.getDeclName())))
        .findFirst()
        .orElseThrow(() -> SqlNodes.invalid(name, "there is no WINDOW named '" + name + "'"));
  }

  private static @Nullable Frame frame(List<SqlWindow> chain) {
    Frame frame = null;
    for (SqlWindow window : chain) {
      if (!SqlWindow.isExcludeNoOthers(window.getExclude())) {
        throw SqlText.unsupported(
            window.getParserPosition(),
            "a frame on a stream cannot EXCLUDE rows; end it at 1 PRECEDING instead");
      }
      if (window.getLowerBound() != null) {
        frame =
            new Frame(
                !window.isRows(),
                distance(window.getLowerBound(), window),
                distance(window.getUpperBound(), window));
      }
    }
    return frame;
  }

  private static boolean hasNumericRange(SqlWindow window) {
    return !window.isRows()
        && Stream.of(window.getLowerBound(), window.getUpperBound())
            .anyMatch(
                bound ->
                    bound instanceof SqlCall preceding
                        && preceding.operand(0) instanceof SqlNumericLiteral);
  }

  private static long distance(@Nullable SqlNode bound, SqlWindow window) {
    if (bound == null || SqlWindow.isCurrentRow(bound)) {
      return 0;
    }
    if (SqlWindow.isUnboundedPreceding(bound)) {
      return Frame.UNBOUNDED;
    }
    if (bound.getKind() != SqlKind.PRECEDING) {
      throw SqlText.unsupported(
          bound.getParserPosition(),
          "FOLLOWING needs rows that have not come yet; end the frame at CURRENT ROW");
    }
    SqlNode amount = ((SqlCall) bound).operand(0);
    return window.isRows() || amount instanceof SqlNumericLiteral
        ? SqlLiterals.count(amount, 0, "the length of a frame")
        : SqlLiterals.millis(amount, "the length of a RANGE");
  }
}
