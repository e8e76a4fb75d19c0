package io.sluice.planner.analysis;

import com.google.common.collect.Lists;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.limit.PlanningLimit;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Writes a comparison of rows, such as {@code (a, b) > (1, 0)}, as comparisons of their columns.
 * That gives NULL its meaning in SQL, and lets scans and joins find their keys.
 */
record RowComparisons(SqlParserPos position) {
  /** Two values in the same place of their rows. */
  private record Pair(SqlNode left, SqlNode right) {}

  /** Nothing if it is no such comparison. The operands are not yet rewritten. */
  static Optional<SqlNode> expand(SqlCall call) {
    return call.operandCount() >= 2 && isRow(call.getOperandList().get(0))
        ? Optional.ofNullable(new RowComparisons(call.getParserPosition()).ofRow(call))
        : Optional.empty();
  }

  /** A column may be written twice, and may hold such a comparison in turn. */
  static void admit(SqlNode expanded) {
    terms(expanded);
    Planning.count(QuerySize.textOf(expanded));
  }

  /** About those that it will have once it is all written out. Throws if they are too many. */
  private static long terms(@Nullable SqlNode node) {
    if (!(node instanceof SqlCall call)) {
      return QuerySize.textOf(node);
    }
    Planning.check();
    long terms = 1 + call.getOperandList().stream().mapToLong(RowComparisons::terms).sum();
    boolean doubles =
        (call.isA(SqlKind.ORDER_COMPARISON) || call.getKind() == SqlKind.BETWEEN)
            && isRow(call.getOperandList().get(0));
    PlanningLimit.TERMS.check(terms);
    return doubles ? 2 * terms : terms;
  }

  private @Nullable SqlNode ofRow(SqlCall call) {
    SqlNode row = call.operand(0);
    SqlOperator operator = call.getOperator();
    List<SqlNode> others =
        call.operand(1) instanceof SqlNodeList list ? list : Util.skip(call.getOperandList());
    if (!others.stream().allMatch(other -> areAlike(row, other))) {
      return null;
    }
    if (operator instanceof SqlBetweenOperator between) {
      SqlNode within = between(row, others.get(0), others.get(1));
      if (between.flag == SqlBetweenOperator.Flag.SYMMETRIC) {
        within = join(false, List.of(within, between(row, others.get(1), others.get(0))));
      }
      return between.isNegated() ? SqlStdOperatorTable.NOT.createCall(position, within) : within;
    }
    if (operator instanceof SqlQuantifyOperator quantifier) {
      return quantified(call.getKind() == SqlKind.ALL, quantifier.comparisonKind, row, others);
    }
    return switch (call.getKind()) {
      // Calcite takes the columns of a list apart itself, but not a row among them.
      case IN, NOT_IN -> {
        boolean all = call.getKind() == SqlKind.NOT_IN;
        yield ((SqlCall) row).getOperandList().stream().anyMatch(RowComparisons::isRow)
            ? quantified(all, all ? SqlKind.NOT_EQUALS : SqlKind.EQUALS, row, others)
            : null;
      }
      case EQUALS,
          NOT_EQUALS,
          LESS_THAN,
          LESS_THAN_OR_EQUAL,
          GREATER_THAN,
          GREATER_THAN_OR_EQUAL,
          IS_DISTINCT_FROM,
          IS_NOT_DISTINCT_FROM ->
          compare(call.getKind(), row, others.get(0));
      default -> null;
    };
  }

  private SqlNode quantified(boolean all, SqlKind kind, SqlNode row, List<SqlNode> others) {
    return join(all, others.stream().map(other -> compare(kind, row, other)).toList());
  }

  private SqlNode between(SqlNode row, SqlNode low, SqlNode high) {
    return join(
        true,
        List.of(
            compare(SqlKind.GREATER_THAN_OR_EQUAL, row, low),
            compare(SqlKind.LESS_THAN_OR_EQUAL, row, high)));
  }

  private SqlNode compare(SqlKind kind, SqlNode left, SqlNode right) {
    Planning.check();
    List<Pair> pairs = pairs(left, right).toList();
    boolean equal = kind == SqlKind.EQUALS || kind == SqlKind.IS_NOT_DISTINCT_FROM;
    if (equal || kind == SqlKind.NOT_EQUALS || kind == SqlKind.IS_DISTINCT_FROM) {
      return join(equal, pairs.stream().map(pair -> test(kind, pair)).toList());
    }
    PlanningLimit.EXPRESSION_DEPTH.check(2L * pairs.size());
    boolean less = kind == SqlKind.LESS_THAN || kind == SqlKind.LESS_THAN_OR_EQUAL;
    SqlNode rest = test(kind, Util.last(pairs));
    for (Pair pair : Lists.reverse(Util.skipLast(pairs))) {
      // As "a >= 1 AND (a > 1 OR rest)", whose first part is a range of the first column.
      SqlNode reaches =
          test(less ? SqlKind.LESS_THAN_OR_EQUAL : SqlKind.GREATER_THAN_OR_EQUAL, pair);
      SqlNode passes = test(less ? SqlKind.LESS_THAN : SqlKind.GREATER_THAN, pair);
      rest = join(true, List.of(reaches, join(false, List.of(passes, rest))));
    }
    return rest;
  }

  private SqlNode test(SqlKind kind, Pair pair) {
    SqlOperator operator =
        switch (kind) {
          case IS_DISTINCT_FROM -> SqlStdOperatorTable.IS_DISTINCT_FROM;
          case IS_NOT_DISTINCT_FROM -> SqlStdOperatorTable.IS_NOT_DISTINCT_FROM;
          default -> RelOptUtil.op(kind, SqlStdOperatorTable.EQUALS);
        };
    return operator.createCall(position, pair.left, pair.right);
  }

  /** With AND if {@code all} must hold, and else with OR. The tree is balanced. */
  private SqlNode join(boolean all, List<SqlNode> tests) {
    int half = tests.size() / 2;
    return half == 0
        ? tests.get(0)
        : (all ? SqlStdOperatorTable.AND : SqlStdOperatorTable.OR)
            .createCall(
                position, join(all, tests.subList(0, half)), join(all, Util.skip(tests, half)));
  }

  private static Stream<Pair> pairs(SqlNode left, SqlNode right) {
    return areAlike(left, right)
        ? IntStream.range(0, ((SqlCall) left).operandCount())
            .boxed()
            .flatMap(
                index -> pairs(((SqlCall) left).operand(index), ((SqlCall) right).operand(index)))
        : Stream.of(new Pair(left, right));
  }

  /** The validator refuses rows of different lengths. */
  private static boolean areAlike(SqlNode left, SqlNode right) {
    return isRow(left)
        && isRow(right)
        && ((SqlCall) left).operandCount() == ((SqlCall) right).operandCount();
  }

  private static boolean isRow(@Nullable SqlNode node) {
    return node instanceof SqlCall row && row.getKind() == SqlKind.ROW && row.operandCount() > 0;
  }
}
