package io.sluice.planner.analysis;

import io.sluice.planner.function.JdbcEscapes;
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

  private Shorthands() {}

  /** The call in its longer form, if it has one. Its operands are not yet rewritten. */
  static Optional<SqlNode> expand(SqlCall call) {
    if (call.getKind() == SqlKind.JDBC_FN) {
      return Optional.of(JdbcEscapes.expand(call));
    }
    SqlParserPos position = call.getParserPosition();
    boolean filtered = call.getKind() == SqlKind.FILTER || call.getKind() == SqlKind.OVER;
    SqlCall function = filtered ? call.operand(0) : call;
    return switch (SqlNodes.functionName(function)) {
      case "DATE_TRUNC" -> filtered ? Optional.empty() : Optional.of(truncation(call));
      case "LISTAGG", "STRING_AGG" -> {
        if (function.operandCount() < 1
            || function.operandCount() > 2
            || Util.last(function.getOperandList()) instanceof SqlNodeList) {
          throw SqlNodes.invalid(
              call, "write LISTAGG(text [, separator]); it joins in order of time");
        }
        SqlCall values =
            SqlStdOperatorTable.COLLECT.createCall(
                function.getFunctionQuantifier(), position, function.<SqlNode>operand(0));
        SqlNode collected =
            filtered ? call.getOperator().createCall(position, values, call.operand(1)) : values;
        SqlNode separator =
            function.operandCount() == 2
                ? function.operand(1)
                : SqlLiteral.createCharString(",", position);
        SqlNode isEmpty =
            SqlStdOperatorTable.EQUALS.createCall(
                position,
                SqlStdOperatorTable.CARDINALITY.createCall(position, collected),
                SqlLiteral.createExactNumeric("0", position));
        yield Optional.of(
            new SqlCase(
                position,
                null,
                SqlNodeList.of(isEmpty),
                SqlNodeList.of(SqlLiteral.createNull(position)),
                SqlLibraryOperators.ARRAY_TO_STRING.createCall(position, collected, separator)));
      }
      default -> Optional.empty();
    };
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
