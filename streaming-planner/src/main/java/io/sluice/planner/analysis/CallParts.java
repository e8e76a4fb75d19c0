package io.sluice.planner.analysis;

import io.sluice.planner.function.OverMarker;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.WindowClauses;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** A call, freed of the clauses that follow it, with what is needed to read those. */
record CallParts(
    SqlCall function,
    boolean ignoreNulls,
    @Nullable SqlNode filter,
    @Nullable SqlNode over,
    ExpressionRewriter expressions,
    SqlNodeList namedWindows) {
  static CallParts of(SqlCall call, ExpressionRewriter expressions, SqlNodeList namedWindows) {
    SqlNode over = call.getKind() == SqlKind.OVER ? call.operand(1) : null;
    SqlCall inner = over == null ? call : call.operand(0);
    SqlNode filter = inner.getKind() == SqlKind.FILTER ? inner.operand(1) : null;
    inner = filter == null ? inner : inner.operand(0);
    boolean ignoreNulls = inner.getKind() == SqlKind.IGNORE_NULLS;
    return new CallParts(
        ignoreNulls || inner.getKind() == SqlKind.RESPECT_NULLS ? inner.operand(0) : inner,
        ignoreNulls,
        filter,
        over,
        expressions,
        namedWindows);
  }

  /** Whether an entry of PARTITION BY is the WHEN of its OVER. */
  static boolean isCondition(SqlNode entry) {
    return entry instanceof SqlCall call && call.getOperator().equals(WindowClauses.WHEN);
  }

  /**
   * What stands for a computation over these clauses. With a WHEN, it remembers only the rows that
   * meet that, and sees them before WHERE does.
   */
  SqlNode rewriteAs(
      OverMarker.Computation computation, List<SqlNode> arguments, boolean beforeWhere) {
    List<SqlNode> conditions =
        window().stream()
            .flatMap(part -> part.getPartitionList().stream())
            .filter(CallParts::isCondition)
            .map(clause -> ((SqlCall) clause).<SqlNode>operand(0))
            .toList();
    if (conditions.isEmpty()) {
      return marker(computation, arguments, filter, beforeWhere);
    }
    SqlParserPos position = function.getParserPosition();
    SqlNode when =
        conditions.stream()
            .reduce((left, right) -> SqlStdOperatorTable.AND.createCall(position, left, right))
            .orElseThrow();
    if (computation instanceof OverMarker.Lag lag && lag.offset() > 0) {
      return lagWhen(lag, arguments, when);
    }
    if (!beforeWhere || computation instanceof OverMarker.Lag) {
      throw SqlText.unsupported(
          when.getParserPosition(),
          "only eKuiper's analytic functions take OVER (WHEN ...), and lag only with an offset of 1"
              + " or more; an aggregate takes FILTER (WHERE ...)");
    }
    return marker(computation, arguments, when, true);
  }

  /**
   * A row that is not to count has NULL, so a value that may be NULL itself travels in an array.
   */
  private SqlNode lagWhen(OverMarker.Lag lag, List<SqlNode> arguments, SqlNode when) {
    SqlParserPos position = function.getParserPosition();
    List<SqlNode> values = new ArrayList<>(arguments);
    if (!lag.ignoreNulls()) {
      values.replaceAll(
          value -> SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR.createCall(position, value));
    }
    values.set(0, choice(when, values.get(0), SqlLiteral.createNull(position)));
    SqlNode earlier = marker(new OverMarker.Lag(lag.offset(), true), values, null, true);
    if (!lag.ignoreNulls()) {
      earlier =
          SqlStdOperatorTable.ITEM.createCall(
              position, earlier, SqlLiteral.createExactNumeric("1", position));
    }
    // The functions that look for a change find none in a row that does not count.
    return SqlNodes.functionName(function).equals("LAG")
        ? earlier
        : choice(when, earlier, SqlNodes.copy(arguments.get(0)));
  }

  private SqlNode choice(SqlNode condition, SqlNode value, SqlNode otherwise) {
    return new SqlCase(
        condition.getParserPosition(),
        null,
        SqlNodeList.of(UseOperator.condition(expressions.rewrite(condition))),
        SqlNodeList.of(value),
        otherwise);
  }

  private SqlNode marker(
      OverMarker.Computation computation,
      List<SqlNode> arguments,
      @Nullable SqlNode counted,
      boolean beforeWhere) {
    SqlParserPos position = function.getParserPosition();
    List<SqlNode> operands = new ArrayList<>(arguments);
    operands.add(
        Objects.requireNonNullElse(
            expressions.condition(counted), SqlLiteral.createBoolean(true, position)));
    List<OverMarker.Direction> directions = new ArrayList<>();
    List<SqlWindow> window = window();
    window.forEach(
        part ->
            part.getPartitionList().stream()
                .filter(key -> !isCondition(key))
                .forEach(key -> operands.add(expressions.rewrite(key))));
    for (SqlWindow part : window) {
      for (SqlNode written : part.getOrderList()) {
        SortKeySyntax key = SortKeySyntax.of(written);
        operands.add(expressions.rewrite(key.value()));
        directions.add(new OverMarker.Direction(key.descending(), key.nullsFirst()));
      }
    }
    return new OverMarker(computation, arguments.size(), directions, beforeWhere, position)
        .createCall(position, operands);
  }

  /**
   * The specification after OVER and the named ones that it builds on, the first of those first.
   */
  List<SqlWindow> window() {
    List<SqlWindow> chain = new ArrayList<>();
    for (SqlNode next = over; next != null; next = chain.get(0).getRefName()) {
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
