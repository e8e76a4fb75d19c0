package io.sluice.planner.analysis;

import com.google.common.collect.Lists;
import io.sluice.planner.function.BuiltInFunctions;
import io.sluice.planner.function.JdbcEscapes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;

/** Functions that are other ways to write something that Sluice has. */
final class Shorthands {
  private static final Set<String> TRUNCATION_UNITS =
      Set.of("YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND");

  private static final Set<SqlKind> CLAUSES =
      EnumSet.of(SqlKind.WITHIN_GROUP, SqlKind.FILTER, SqlKind.OVER);

  /**
   * Calcite compares each argument of GREATEST with every other, and has all of CONCAT in one
   * method.
   */
  private static final int MOST_ARGUMENTS = 32;

  private Shorthands() {}

  /** The call in its longer form, if it has one. Its operands are not yet rewritten. */
  static Optional<SqlNode> expand(SqlCall call, boolean finite) {
    if (call.getKind() == SqlKind.JDBC_FN) {
      return Optional.of(JdbcEscapes.expand(call));
    }
    // eKuiper's convert_tz(time, zone) means the same.
    if (call.getOperator().equals(BuiltInFunctions.AT_TIME_ZONE)
        || (call.operandCount() == 2 && SqlNodes.functionName(call).equals("CONVERT_TZ"))) {
      SqlParserPos position = call.getParserPosition();
      return Optional.of(
          BuiltInFunctions.CONVERT_TZ.createCall(
              position,
              call.operand(0),
              SqlLiteral.createCharString("UTC", position),
              call.operand(1)));
    }
    SqlCall function = call;
    while (function.isA(CLAUSES)) {
      function = function.operand(0);
    }
    return switch (SqlNodes.functionName(function)) {
      case "DATE_TRUNC" -> call.isA(CLAUSES) ? Optional.empty() : Optional.of(truncation(call));
      case "LISTAGG", "STRING_AGG" -> Optional.of(joinedText(call, function, finite));
      case "GREATEST", "LEAST", "CONCAT" ->
          call.operandCount() > MOST_ARGUMENTS
              ? Optional.of(nested(call, call.getOperandList()))
              : Optional.empty();
      default -> Optional.empty();
    };
  }

  /** An associative function, with three arguments at most in each call. */
  private static SqlNode nested(SqlCall call, List<SqlNode> arguments) {
    return arguments.size() == 1
        ? arguments.get(0)
        : call.getOperator()
            .createCall(
                call.getParserPosition(),
                Lists.partition(arguments, (arguments.size() + 2) / 3).stream()
                    .map(some -> nested(call, some))
                    .toList());
  }

  private static SqlNode joinedText(SqlCall call, SqlCall function, boolean finite) {
    SqlParserPos position = call.getParserPosition();
    List<SqlNode> arguments = new ArrayList<>(function.getOperandList());
    SqlNode order =
        !arguments.isEmpty() && Util.last(arguments) instanceof SqlNodeList
            ? arguments.remove(arguments.size() - 1)
            : null;
    boolean ordered = order != null || call.getKind() == SqlKind.WITHIN_GROUP;
    if (arguments.isEmpty() || arguments.size() > 2 || (ordered && !finite)) {
      throw SqlNodes.invalid(call, "write LISTAGG(text [, separator]); it joins in order of time");
    }
    SqlCall values =
        SqlStdOperatorTable.COLLECT.createCall(
            function.getFunctionQuantifier(), position, arguments.get(0));
    SqlNode collected =
        withClauses(
            call,
            order == null
                ? values
                : SqlStdOperatorTable.WITHIN_GROUP.createCall(position, values, order));
    SqlNode separator =
        arguments.size() == 2 ? arguments.get(1) : SqlLiteral.createCharString(",", position);
    SqlNode isEmpty =
        SqlStdOperatorTable.EQUALS.createCall(
            position,
            SqlStdOperatorTable.CARDINALITY.createCall(position, collected),
            SqlLiteral.createExactNumeric("0", position));
    return new SqlCase(
        position,
        null,
        SqlNodeList.of(isEmpty),
        SqlNodeList.of(SqlLiteral.createNull(position)),
        SqlLibraryOperators.ARRAY_TO_STRING.createCall(position, collected, separator));
  }

  /** Another function, followed by the clauses that follow the call's. */
  private static SqlNode withClauses(SqlCall call, SqlNode function) {
    return call.isA(CLAUSES)
        ? call.getOperator()
            .createCall(
                call.getParserPosition(), withClauses(call.operand(0), function), call.operand(1))
        : function;
  }

  /** Flink's name for the time of a window's results. */
  static SqlNode lastMillisecondBefore(SqlNode windowEnd) {
    SqlParserPos position = windowEnd.getParserPosition();
    SqlIntervalQualifier seconds = new SqlIntervalQualifier(TimeUnit.SECOND, null, position);
    return SqlStdOperatorTable.MINUS.createCall(
        position, windowEnd, SqlLiteral.createInterval(1, "0.001", seconds, position));
  }

  private static SqlNode truncation(SqlCall call) {
    String unit =
        call.operandCount() == 2 && call.operand(0) instanceof SqlCharStringLiteral text
            ? text.getValueAs(String.class).toUpperCase(Locale.ROOT)
            : "";
    if (!TRUNCATION_UNITS.contains(unit)) {
      throw SqlNodes.invalid(
          call,
          "write DATE_TRUNC('unit', time), with one of the units "
              + String.join(", ", new TreeSet<>(TRUNCATION_UNITS)));
    }
    SqlParserPos position = call.getParserPosition();
    return SqlStdOperatorTable.FLOOR.createCall(
        position,
        call.operand(1),
        new SqlIntervalQualifier(TimeUnit.valueOf(unit), null, position));
  }
}
