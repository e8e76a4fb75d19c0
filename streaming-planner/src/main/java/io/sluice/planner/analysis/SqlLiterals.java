package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.convert.Casts;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.time.Duration;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;

/** Reads literals straight from the syntax tree. */
final class SqlLiterals {
  private SqlLiterals() {}

  /** The instant of a TIMESTAMP literal. Calcite's own reading takes no T and no offset. */
  static Optional<Long> instant(SqlLiteral literal) {
    if (!(literal instanceof SqlUnknownLiteral typed) || !typed.tag.startsWith("TIMESTAMP")) {
      return Optional.empty();
    }
    try {
      return Optional.ofNullable(
          (Long) Casts.cast(typed.getValue(), DataType.STRING, DataType.DATETIME));
    } catch (SluiceException e) {
      throw SqlText.error(e.code(), literal.getParserPosition(), e.getMessage());
    }
  }

  static long count(SqlNode node, long least, String what) {
    if (node instanceof SqlNumericLiteral number
        && number.toValue().matches("\\d{1,18}")
        && number.longValue(true) >= least) {
      return number.longValue(true);
    }
    throw SqlNodes.invalid(
        node, what + " must be a whole number from " + least + " up, written out");
  }

  static boolean flag(SqlNode node, String what) {
    if (node instanceof SqlLiteral literal && literal.getValue() instanceof Boolean flag) {
      return flag;
    }
    throw SqlNodes.invalid(node, what + " must be TRUE or FALSE");
  }

  /** The length of a window, or of a step of it. */
  static long length(SqlNode node, String what) {
    long millis = millis(node, what);
    if (millis <= 0) {
      throw SqlNodes.invalid(node, what + " must be at least 1 ms");
    }
    return millis;
  }

  /** A window's offset: an interval, or the time of day at which one window starts. */
  static long offset(SqlNode node) {
    if (node instanceof SqlUnknownLiteral literal && literal.tag.equals("TIME")) {
      return (Long) requireNonNull(Casts.cast(literal.getValue(), DataType.STRING, DataType.TIME));
    }
    return millis(node, "the offset of a window");
  }

  /** The length of an interval literal of days or smaller units. */
  static long millis(SqlNode node, String what) {
    if (node.getKind() == SqlKind.MINUS_PREFIX) {
      return -millis(((SqlCall) node).operand(0), what);
    }
    SqlNode literal = node;
    if (node.getKind() == SqlKind.INTERVAL
        && ((SqlCall) node).operand(0) instanceof SqlNumericLiteral number) {
      literal =
          SqlLiteral.createInterval(
              1, number.toValue(), ((SqlCall) node).operand(1), node.getParserPosition());
    }
    if (!(literal instanceof SqlIntervalLiteral interval)) {
      throw SqlText.invalid(
          node.getParserPosition(), what + " must be a literal such as INTERVAL '10' SECOND");
    }
    SqlIntervalLiteral.IntervalValue value =
        interval.getValueAs(SqlIntervalLiteral.IntervalValue.class);
    if (value.getIntervalQualifier().isYearMonth()) {
      throw SqlText.unsupported(
          node.getParserPosition(),
          what + " cannot be in months or years, which differ in length; use days");
    }
    int[] parts =
        value
            .getIntervalQualifier()
            .evaluateIntervalLiteral(
                value.getIntervalLiteral(),
                node.getParserPosition(),
                SluiceTypeFactory.INSTANCE.getTypeSystem());
    return (long) value.getSign()
        * parts[0]
        * Duration.ofDays(parts[1])
            .plusHours(parts[2])
            .plusMinutes(parts[3])
            .plusSeconds(parts[4])
            .plusMillis(parts[5])
            .toMillis();
  }
}
