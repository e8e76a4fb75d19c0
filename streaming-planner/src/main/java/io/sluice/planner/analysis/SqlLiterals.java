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
import org.jspecify.annotations.Nullable;

/** Reads literals straight from the syntax tree. */
final class SqlLiterals {
  private static final int MOST_YEARS = 10_000;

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

  /** As {@link #length}, but in months if it {@link #isMonths}. */
  static long lengthOrMonths(SqlNode node, String what) {
    if (!isMonths(node)) {
      return length(node, what);
    }
    long months = amount(node, what);
    if (months <= 0) {
      throw SqlNodes.invalid(node, what + " must be at least 1 month");
    }
    return months;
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
    if (isMonths(node)) {
      throw SqlText.unsupported(
          node.getParserPosition(),
          what + " cannot be in months or years, which differ in length; use days");
    }
    return amount(node, what);
  }

  /** Whether it is an interval literal of months, quarters or years. */
  static boolean isMonths(SqlNode node) {
    if (node.getKind() == SqlKind.MINUS_PREFIX) {
      return isMonths(((SqlCall) node).operand(0));
    }
    SqlIntervalLiteral.IntervalValue value = interval(node);
    return value != null && value.getIntervalQualifier().isYearMonth();
  }

  /**
   * The length of an interval literal, in months if it {@link #isMonths} and else in milliseconds.
   */
  static long amount(SqlNode node, String what) {
    if (node.getKind() == SqlKind.MINUS_PREFIX) {
      return -amount(((SqlCall) node).operand(0), what);
    }
    SqlIntervalLiteral.IntervalValue value = interval(node);
    if (value == null) {
      throw SqlText.invalid(
          node.getParserPosition(), what + " must be a literal such as INTERVAL '10' SECOND");
    }
    int[] parts =
        value
            .getIntervalQualifier()
            .evaluateIntervalLiteral(
                value.getIntervalLiteral(),
                node.getParserPosition(),
                SluiceTypeFactory.INSTANCE.getTypeSystem());
    long sign = (long) value.getSign() * parts[0];
    if (!isMonths(node)) {
      return sign
          * Duration.ofDays(parts[1])
              .plusHours(parts[2])
              .plusMinutes(parts[3])
              .plusSeconds(parts[4])
              .plusMillis(parts[5])
              .toMillis();
    }
    long months = 12L * parts[1] + parts[2];
    if (months > 12 * MOST_YEARS) {
      throw SqlNodes.invalid(node, what + " must be at most " + MOST_YEARS + " years");
    }
    return sign * months;
  }

  private static SqlIntervalLiteral.@Nullable IntervalValue interval(SqlNode node) {
    SqlNode literal = node;
    if (node.getKind() == SqlKind.INTERVAL
        && ((SqlCall) node).operand(0) instanceof SqlNumericLiteral number) {
      literal =
          SqlLiteral.createInterval(
              1, number.toValue(), ((SqlCall) node).operand(1), node.getParserPosition());
    }
    return literal instanceof SqlIntervalLiteral interval
        ? interval.getValueAs(SqlIntervalLiteral.IntervalValue.class)
        : null;
  }
}
