package io.sluice.planner.analysis;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.planner.function.DataWindowMarker;
import io.sluice.planner.statement.SqlText;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.util.Util;

/** Reads Esper's data windows, such as {@code #groupwin(k)#length(5)}. */
final class DataWindowCalls {
  private static final Map<String, String> SIGNATURES =
      Map.of(
          "length", "length(n)",
          "length_batch", "length_batch(n)",
          "lastevent", "lastevent",
          "keepall", "keepall",
          "unique", "unique(key, ...)",
          "firstunique", "firstunique(key, ...)",
          "groupwin", "groupwin(key, ...)#length(n)",
          "time", "time(5 sec)",
          "time_batch", "time_batch(5 sec [, reference])");

  private static final Map<Pattern, Duration> UNITS =
      Map.of(
          Pattern.compile("ms|msecs?|milliseconds?"), Duration.ofMillis(1),
          Pattern.compile("s|secs?|seconds?"), Duration.ofSeconds(1),
          Pattern.compile("mins?|minutes?"), Duration.ofMinutes(1),
          Pattern.compile("h|hours?"), Duration.ofHours(1),
          Pattern.compile("d|days?"), Duration.ofDays(1),
          Pattern.compile("weeks?"), Duration.ofDays(7));

  private static final BigDecimal LONGEST = BigDecimal.valueOf(1L << 50);

  private DataWindowCalls() {}

  /** The condition that stands for the windows after one stream, of which there is at least one. */
  static SqlNode condition(List<SqlNode> written, int id, ExpressionRewriter expressions) {
    SqlCall first = (SqlCall) written.get(0);
    SqlCall last = (SqlCall) Util.last(written);
    written.forEach(window -> requireKnown((SqlCall) window));
    boolean grouped = name(first).equals("groupwin");
    if (written.size() != (grouped ? 2 : 1)
        || (grouped && !Set.of("length", "lastevent").contains(name(last)))) {
      throw SqlText.unsupported(
          last.getParserPosition(),
          "a stream takes one data window, or " + SIGNATURES.get("groupwin"));
    }
    boolean keyed = grouped || name(first).endsWith("unique");
    requireArguments(first, keyed ? 1 : 0, Integer.MAX_VALUE);
    List<SqlNode> keys = keyed ? first.getOperandList() : List.of();
    return new DataWindowMarker(id, shape(last), last.getParserPosition())
        .createCall(first.getParserPosition(), keys.stream().map(expressions::rewrite).toList());
  }

  private static Function<List<Integer>, DataWindow> shape(SqlCall call) {
    String name = name(call);
    if (name.endsWith("unique")) {
      return keys ->
          name.equals("unique") ? new DataWindow.Length(1, keys) : new DataWindow.FirstUnique(keys);
    }
    if (name.equals("lastevent") || name.equals("keepall")) {
      requireArguments(call, 0, 0);
      return keys ->
          name.equals("keepall") ? new DataWindow.KeepAll() : new DataWindow.Length(1, keys);
    }
    requireArguments(call, 1, name.equals("time_batch") ? 2 : 1);
    if (name.startsWith("length")) {
      long size = SqlLiterals.count(call.operand(0), 1, "the size of " + name);
      return keys ->
          name.equals("length")
              ? new DataWindow.Length(size, keys)
              : new DataWindow.LengthBatch(size);
    }
    long millis = period(call.operand(0), name);
    Long reference =
        call.operandCount() == 2
            ? SqlLiterals.count(
                withoutLongSuffix(call.operand(1)), 0, "the reference, in epoch milliseconds,")
            : null;
    return keys ->
        name.equals("time")
            ? new DataWindow.Time(millis)
            : new DataWindow.TimeBatch(millis, reference);
  }

  /** Esper writes {@code 0L}, which reads as an amount and a unit. */
  private static SqlNode withoutLongSuffix(SqlNode number) {
    return number instanceof SqlNodeList parts
            && parts.size() == 2
            && parts.get(1).toString().equalsIgnoreCase("L")
        ? parts.get(0)
        : number;
  }

  /** Amounts and their units, an interval, or a bare number of seconds. */
  static long period(SqlNode period, String window) {
    BigDecimal millis = BigDecimal.ZERO;
    if (period instanceof SqlNodeList parts) {
      for (int index = 0; index < parts.size(); index += 2) {
        millis = millis.add(times(parts.get(index), unit(parts.get(index + 1))));
      }
    } else if (period instanceof SqlNumericLiteral) {
      millis = times(period, Duration.ofSeconds(1));
    } else {
      millis = BigDecimal.valueOf(SqlLiterals.millis(period, "the period of " + window));
    }
    if (millis.signum() <= 0
        || millis.compareTo(LONGEST) > 0
        || millis.stripTrailingZeros().scale() > 0) {
      throw SqlNodes.invalid(
          period,
          "the period of "
              + window
              + " must be a whole number of milliseconds from 1 to "
              + LONGEST);
    }
    return millis.longValue();
  }

  private static BigDecimal times(SqlNode amount, Duration unit) {
    return ((SqlNumericLiteral) amount)
        .getValueAs(BigDecimal.class)
        .multiply(BigDecimal.valueOf(unit.toMillis()));
  }

  private static Duration unit(SqlNode word) {
    return UNITS.entrySet().stream()
        .filter(unit -> unit.getKey().matcher(word.toString().toLowerCase(Locale.ROOT)).matches())
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseThrow(
            () ->
                SqlNodes.invalid(
                    word, "'" + word + "' is no unit; write msec, sec, min, hour, day or week"));
  }

  private static void requireKnown(SqlCall window) {
    if (!SIGNATURES.containsKey(name(window))) {
      throw SqlNodes.invalid(
          window,
          "there is no data window '"
              + name(window)
              + "'; there are "
              + String.join(", ", new TreeSet<>(SIGNATURES.keySet())));
    }
  }

  private static void requireArguments(SqlCall window, int least, int most) {
    if (window.operandCount() < least || window.operandCount() > most) {
      throw SqlNodes.invalid(window, "write " + SIGNATURES.get(name(window)));
    }
  }

  private static String name(SqlCall window) {
    return window.getOperator().getName().toLowerCase(Locale.ROOT);
  }
}
