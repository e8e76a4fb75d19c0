package io.sluice.planner.analysis;

import io.sluice.core.over.OverFrame;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.statement.SqlText;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlWindow;
import org.jspecify.annotations.Nullable;

/** Reads the frame of an OVER, from its specification and the named ones that it builds on. */
final class Frames {
  private Frames() {}

  /** Null if none is written. */
  static @Nullable OverFrame onStream(List<SqlWindow> chain) {
    OverFrame frame = null;
    for (SqlWindow window : chain) {
      if (!SqlWindow.isExcludeNoOthers(window.getExclude())) {
        throw SqlText.unsupported(
            window.getParserPosition(),
            "a frame on a stream cannot EXCLUDE rows; end it at 1 PRECEDING instead");
      }
      if (window.getLowerBound() != null) {
        frame =
            new OverFrame(
                !window.isRows(),
                distanceBack(window.getLowerBound(), window),
                distanceBack(window.getUpperBound(), window));
      }
    }
    return frame;
  }

  static WindowFrame finite(List<SqlWindow> chain) {
    WindowFrame frame = WindowFrame.DEFAULT;
    for (SqlWindow window : chain) {
      SqlNode from = window.getLowerBound();
      SqlNode to = window.getUpperBound();
      if (from != null) {
        if (SqlWindow.isUnboundedFollowing(from)
            || (to != null && SqlWindow.isUnboundedPreceding(to))) {
          throw SqlNodes.invalid(window, "a frame names its earlier end first");
        }
        frame =
            new WindowFrame(
                !window.isRows(), offset(from, window), offset(to, window), exclusion(window));
      }
    }
    return frame;
  }

  static boolean hasNumericRange(List<SqlWindow> chain) {
    return chain.stream()
        .filter(window -> !window.isRows())
        .flatMap(window -> Stream.of(window.getLowerBound(), window.getUpperBound()))
        .anyMatch(
            bound -> bound instanceof SqlCall call && call.operand(0) instanceof SqlNumericLiteral);
  }

  private static long distanceBack(@Nullable SqlNode bound, SqlWindow window) {
    if (bound == null || SqlWindow.isCurrentRow(bound)) {
      return 0;
    }
    if (SqlWindow.isUnboundedPreceding(bound)) {
      return OverFrame.UNBOUNDED;
    }
    if (bound.getKind() != SqlKind.PRECEDING) {
      throw SqlText.unsupported(
          bound.getParserPosition(),
          "FOLLOWING needs rows that have not come yet; end the frame at CURRENT ROW");
    }
    return wholeAmount(((SqlCall) bound).operand(0), window);
  }

  private static @Nullable BigDecimal offset(@Nullable SqlNode bound, SqlWindow window) {
    if (bound == null || SqlWindow.isCurrentRow(bound)) {
      return BigDecimal.ZERO;
    }
    if (!(bound instanceof SqlCall call)) {
      return null;
    }
    BigDecimal amount =
        !window.isRows() && call.operand(0) instanceof SqlNumericLiteral number
            ? number.getValueAs(BigDecimal.class)
            : BigDecimal.valueOf(wholeAmount(call.operand(0), window));
    if (amount.signum() < 0) {
      throw SqlNodes.invalid(bound, "the length of a frame cannot be negative");
    }
    return call.getKind() == SqlKind.PRECEDING ? amount.negate() : amount;
  }

  private static long wholeAmount(SqlNode amount, SqlWindow window) {
    return window.isRows() || amount instanceof SqlNumericLiteral
        ? SqlLiterals.count(amount, 0, "the length of a frame")
        : SqlLiterals.millis(amount, "the length of a RANGE");
  }

  private static WindowFrame.Exclusion exclusion(SqlWindow window) {
    SqlLiteral written = window.getExclude();
    if (SqlWindow.isExcludeNoOthers(written)) {
      return WindowFrame.Exclusion.NO_OTHERS;
    }
    if (SqlWindow.isExcludeCurrentRow(written)) {
      return WindowFrame.Exclusion.CURRENT_ROW;
    }
    return SqlWindow.isExcludeGroup(written)
        ? WindowFrame.Exclusion.GROUP
        : WindowFrame.Exclusion.TIES;
  }
}
