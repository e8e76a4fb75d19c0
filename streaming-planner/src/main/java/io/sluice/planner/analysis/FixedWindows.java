package io.sluice.planner.analysis;

import io.sluice.core.window.Months;
import io.sluice.core.window.Window;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.statement.SqlText;
import java.time.Duration;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Reads the lengths of TUMBLE, HOP and CUMULATE, whether they stand in FROM or in GROUP BY. */
final class FixedWindows {
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long SHORTEST_MONTH = 28 * DAY;

  private FixedWindows() {}

  /**
   * The {@code every} is the slide of a HOP or the step of a CUMULATE, and a TUMBLE's size again.
   */
  static WindowDefinition.Shape shape(
      String name, SqlNode every, SqlNode size, @Nullable SqlNode offset) {
    long length = SqlLiterals.lengthOrMonths(size, "the size of " + name);
    String part = (name.equals("HOP") ? "the slide of " : "the step of ") + name;
    long pace = SqlLiterals.lengthOrMonths(every, part);
    boolean inMonths = SqlLiterals.isMonths(size);
    boolean paceInMonths = SqlLiterals.isMonths(every);
    if (paceInMonths != inMonths && (paceInMonths || name.equals("HOP"))) {
      throw SqlText.unsupported(
          every.getParserPosition(),
          part
              + (inMonths
                  ? " must be in months or years, as its size is"
                  : " can be in months or years only if its size is")
              + "; months differ in length");
    }
    long origin =
        offset == null ? 0 : inMonths ? originOfMonths(offset) : SqlLiterals.offset(offset);
    return (zone, partition) ->
        switch (name) {
          case "TUMBLE" -> new Window.Tumble(length, origin, zone, inMonths);
          case "HOP" -> new Window.Hop(pace, length, origin, zone, inMonths);
          default -> new Window.Cumulate(pace, length, origin, zone, inMonths, paceInMonths);
        };
  }

  private static long originOfMonths(SqlNode offset) {
    if (SqlLiterals.isMonths(offset)) {
      return Months.plus(0, SqlLiterals.amount(offset, "the offset of a window"));
    }
    long millis = SqlLiterals.offset(offset);
    if (millis < -DAY || millis >= SHORTEST_MONTH) {
      throw SqlNodes.invalid(
          offset,
          "the offset of a window of months must be whole months, or from -1 day to less than 28"
              + " days, so that every month has it");
    }
    return millis;
  }
}
