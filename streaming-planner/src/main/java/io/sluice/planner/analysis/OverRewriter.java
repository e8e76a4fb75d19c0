package io.sluice.planner.analysis;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.relational.Frame;
import io.sluice.core.relational.Ranking;
import io.sluice.planner.finite.WindowFrame;
import io.sluice.planner.finite.WindowFunction;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.OverOperator;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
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

  private static final Set<String> GROUPINGS = Set.of("GROUPING", "GROUPING_ID");
  private static final Set<String> FINITE =
      Set.of(
          "ROW_NUMBER",
          "RANK",
          "DENSE_RANK",
          "PERCENT_RANK",
          "CUME_DIST",
          "NTILE",
          "NTH_VALUE",
          "LEAD");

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
    if (parts.function.getOperator() instanceof AggregateOperator sorted) {
      return Optional.of(aggregate(sorted, parts));
    }
    if (!scope.isFinite() && !functions.isPlugin(name)) {
      FiniteOnly.refuse(parts.function);
    }
    Optional<AggregateOperator> aggregate =
        parts.function.getOperator() instanceof SqlFunction
            ? functions.aggregate(name)
            : Optional.empty();
    if (aggregate.isPresent()) {
      return Optional.of(aggregate(aggregate.get(), parts));
    }
    if (GROUPINGS.contains(name) && parts.function.equals(call)) {
      return Optional.of(grouping(call));
    }
    if (scope.isFinite() && FINITE.contains(name)) {
      return Optional.of(finite(name, parts));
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
          called
              + (scope.isFinite()
                  ? " is not an aggregate that Sluice has; "
                  : " is not an aggregate that runs on a stream; ")
              + functions.advice(called));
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
      List<SqlWindow> window = window(parts);
      boolean inNumbers = Frames.hasNumericRange(window);
      return over(
          scope.isFinite()
              ? new OverOperator.Framed(function, distinct, Frames.finite(window), inNumbers)
              : new OverOperator.Aggregation(
                  function, distinct, Frames.onStream(window), inNumbers),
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

  private SqlNode grouping(SqlCall call) {
    if (!scope.isFinite()) {
      throw SqlText.unsupported(
          call.getParserPosition(),
          "ROLLUP, CUBE and GROUPING SETS cannot run on a stream, and so neither can GROUPING");
    }
    return SqlStdOperatorTable.GROUPING.createCall(
        call.getParserPosition(),
        call.getOperandList().stream().map(expressions::rewrite).toList());
  }

  /** The functions that a plain SELECT has, or computes otherwise than a stream does. */
  private SqlNode finite(String name, Parts parts) {
    SqlCall call = parts.function;
    String signature =
        switch (name) {
          case "LEAD" -> "value [, offset [, default]]";
          case "NTH_VALUE" -> "value, n";
          case "NTILE" -> "n";
          default -> "";
        };
    int most = signature.isEmpty() ? 0 : signature.split(",").length;
    if (parts.over == null
        || parts.filter != null
        || call.operandCount() > most
        || call.operandCount() < (name.equals("LEAD") ? 1 : most)) {
      throw SqlNodes.invalid(
          call, "write %s(%s) OVER (PARTITION BY ... ORDER BY ...)".formatted(name, signature));
    }
    if (name.equals("LEAD")) {
      return shifted(name, parts);
    }
    long n = most == 0 ? 0 : SqlLiterals.count(call.operand(most - 1), 1, "the n of " + name);
    return name.equals("NTH_VALUE")
        ? over(
            new OverOperator.Nth(n, parts.ignoreNulls, Frames.finite(window(parts))),
            List.of(expressions.rewrite(call.operand(0))),
            parts,
            false)
        : over(
            new OverOperator.Placing(
                new WindowFunction.Place(WindowFunction.Place.Kind.valueOf(name), n)),
            List.of(),
            parts,
            false);
  }

  /** LAG or LEAD. */
  private SqlNode shifted(String name, Parts parts) {
    SqlCall call = parts.function;
    int count = call.operandCount();
    long offset = count > 1 ? SqlLiterals.count(call.operand(1), 0, "the offset of " + name) : 1;
    List<SqlNode> values =
        count > 2 ? List.of(call.operand(0), call.operand(2)) : List.of(call.operand(0));
    return over(
        new OverOperator.Lag(name.equals("LAG") ? offset : -offset, parts.ignoreNulls),
        values.stream().map(expressions::rewrite).toList(),
        parts,
        parts.over == null);
  }

  private SqlNode analytic(String name, Parts parts) {
    SqlCall call = parts.function;
    SqlParserPos position = call.getParserPosition();
    int count = call.operandCount();
    if (name.equals("LAG") && count >= 1 && count <= 3) {
      return shifted(name, parts);
    }
    if (name.equals("LATEST") && (count == 1 || count == 2)) {
      AggregateOperator function = AggregateOperator.of(AggregateKind.LAST_NON_NULL);
      OverOperator.Computation last =
          scope.isFinite()
              ? new OverOperator.Framed(function, false, WindowFrame.ROWS_SO_FAR, false)
              : new OverOperator.Aggregation(function, false, Frame.rows(Frame.UNBOUNDED), false);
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
      for (SqlNode written : part.getOrderList()) {
        SortKeySyntax key = SortKeySyntax.of(written);
        operands.add(expressions.rewrite(key.value()));
        directions.add(new OverOperator.Direction(key.descending(), key.nullsFirst()));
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
}
