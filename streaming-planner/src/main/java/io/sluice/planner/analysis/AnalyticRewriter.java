package io.sluice.planner.analysis;

import com.google.common.base.Enums;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.over.OverFrame;
import io.sluice.core.spi.DataType;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.ObjectFunction;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.statistic.Accumulation;
import io.sluice.planner.statistic.MergedObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;

/** Rewrites the functions that compare a row with its neighbours. eKuiper's need no OVER. */
record AnalyticRewriter(ExpressionRewriter expressions, FromScope scope) {
  static final Set<String> NAMES = Set.of("LAG", "LATEST", "HAD_CHANGED", "CHANGED_COL");

  /** One column of {@code changed_cols}, which compares the rows that its SELECT gives. */
  static final SqlOperator CHANGED_RESULT = new SqlSpecialOperator("changed_cols", SqlKind.OTHER);

  /** The same for all fields of a document. A third operand is the prefix of their keys. */
  static final SqlOperator CHANGED_FIELDS =
      new SqlSpecialOperator("changed_cols(*)", SqlKind.OTHER);

  /** Nothing if the call is of none of the functions whose names a plug-in may take. */
  Optional<SqlNode> rewriteUnreserved(String name, CallParts parts) {
    SqlOperator operator = parts.function().getOperator();
    if (operator.equals(CHANGED_RESULT)) {
      return Optional.of(ifChanged(parts, false));
    }
    if (operator.equals(CHANGED_FIELDS)) {
      return Optional.of(changedFields(parts));
    }
    return Enums.getIfPresent(Accumulation.class, name)
        .toJavaUtil()
        .map(function -> accumulated(function, parts));
  }

  /** One of {@link #NAMES}. */
  SqlNode rewrite(String name, CallParts parts) {
    SqlCall call = parts.function();
    SqlParserPos position = call.getParserPosition();
    int count = call.operandCount();
    if (name.equals("LAG") && count >= 1 && count <= 4) {
      return shifted(name, parts);
    }
    if (name.equals("LATEST") && (count == 1 || count == 2)) {
      OverMarker.Computation last = soFar(AggregateOperator.of(AggregateKind.LAST_NON_NULL));
      SqlNode latest = parts.rewriteAs(last, List.of(expressions.rewrite(call.operand(0))), true);
      return count == 1
          ? latest
          : SqlStdOperatorTable.COALESCE.createCall(
              position, latest, expressions.rewrite(call.operand(1)));
    }
    if (name.equals("HAD_CHANGED") && count >= 2) {
      return SelectItems.withoutStars(Util.skip(call.getOperandList()), scope).stream()
          .map(value -> changed(value, parts, true))
          .reduce((left, right) -> SqlStdOperatorTable.OR.createCall(position, left, right))
          .orElseThrow();
    }
    if (name.equals("CHANGED_COL")
        && count == 2
        && !SqlUtil.isNullLiteral(call.operand(1), false)) {
      return ifChanged(parts, true);
    }
    throw SqlNodes.invalid(
        call,
        switch (name) {
          case "LAG" -> "write LAG(value [, offset [, default [, ignoreNull]]])";
          case "LATEST" -> "write latest(value [, default])";
          case "HAD_CHANGED" -> "write had_changed(ignoreNull, value, ...)";
          default -> "write changed_col(ignoreNull, value)";
        });
  }

  /** LAG or LEAD. */
  SqlNode shifted(String name, CallParts parts) {
    SqlCall call = parts.function();
    int count = call.operandCount();
    long offset = count > 1 ? SqlLiterals.count(call.operand(1), 0, "the offset of " + name) : 1;
    List<SqlNode> values =
        count > 2 ? List.of(call.operand(0), call.operand(2)) : List.of(call.operand(0));
    boolean ignoreNulls =
        count > 3
            ? SqlLiterals.flag(call.operand(3), "the fourth argument, ignoreNull,")
            : parts.ignoreNulls();
    return parts.rewriteAs(
        new OverMarker.Lag(name.equals("LAG") ? offset : -offset, ignoreNulls),
        values.stream().map(expressions::rewrite).toList(),
        parts.over() == null);
  }

  private OverMarker.Computation soFar(AggregateOperator function) {
    return scope.isFinite()
        ? new OverMarker.Framed(function, false, WindowFrame.ROWS_SO_FAR, false)
        : new OverMarker.Aggregation(function, false, OverFrame.rows(OverFrame.UNBOUNDED), false);
  }

  private SqlNode accumulated(Accumulation function, CallParts parts) {
    SqlCall call = parts.function();
    SqlParserPos position = call.getParserPosition();
    if ((call.operandCount() != 1 && call.operandCount() != 3)
        || SqlNodes.isDistinct(call)
        || (call.operand(0) instanceof SqlIdentifier star && star.isStar())) {
      throw SqlNodes.invalid(call, "write " + function + "(value [, begin, reset])");
    }
    SqlNode value = expressions.rewrite(call.operand(0));
    List<SqlNode> arguments = new ArrayList<>();
    arguments.add(
        SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR.createCall(
            position,
            function == Accumulation.ACC_COUNT && !SqlUtil.isNullLiteral(value, false)
                ? value
                : UseOperator.argument(value, DataType.FLOAT)));
    for (int index = 1; index < 3; index++) {
      arguments.add(
          call.operandCount() == 1
              ? SqlLiteral.createBoolean(index == 1, position)
              : SqlStdOperatorTable.IS_TRUE.createCall(
                  position, UseOperator.condition(expressions.rewrite(call.operand(index)))));
    }
    return parts.rewriteAs(soFar(AggregateOperator.of(function)), arguments, true);
  }

  private SqlNode ifChanged(CallParts parts, boolean beforeWhere) {
    SqlNode value = parts.function().operand(1);
    SqlParserPos position = parts.function().getParserPosition();
    return new SqlCase(
        position,
        null,
        SqlNodeList.of(changed(value, parts, beforeWhere)),
        SqlNodeList.of(expressions.rewrite(value)),
        SqlLiteral.createNull(position));
  }

  /** Each field is compared with the last event that had its key. */
  private SqlNode changedFields(CallParts parts) {
    SqlCall call = parts.function();
    SqlParserPos position = call.getParserPosition();
    ObjectFunction reading =
        ignoresNulls(parts) ? ObjectFunction.WITHOUT_NULLS : ObjectFunction.PARSE_JSON;
    Supplier<SqlNode> fields =
        () -> reading.call(position, List.of(expressions.rewrite(call.operand(1))));
    SqlNode merged =
        parts.rewriteAs(
            soFar(AggregateOperator.of(MergedObjects.MERGE_AGG)), List.of(fields.get()), false);
    SqlNode before = parts.rewriteAs(new OverMarker.Lag(1, false), List.of(merged), false);
    return ObjectFunction.TO_JSON.call(
        position,
        List.of(
            ObjectFunction.CHANGED_ENTRIES.call(
                position, List.of(call.operand(2), fields.get(), before))));
  }

  private static boolean ignoresNulls(CallParts parts) {
    return SqlLiterals.flag(parts.function().operand(0), "the argument ignoreNull");
  }

  private SqlNode changed(SqlNode value, CallParts parts, boolean beforeWhere) {
    SqlParserPos position = value.getParserPosition();
    boolean ignoreNulls = ignoresNulls(parts);
    SqlNode previous =
        parts.rewriteAs(
            new OverMarker.Lag(1, ignoreNulls), List.of(expressions.rewrite(value)), beforeWhere);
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
}
