package io.sluice.planner.analysis;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.RetentionRule;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.DataType;
import io.sluice.planner.function.DataWindowMarker;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.statement.SqlText;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.util.Util;

/** Reads Esper's data windows, such as {@code #groupwin(k)#length(5)}. */
final class DataWindowCalls {
  private static final Map<String, String> SIGNATURES =
      Stream.of(
              "length(n)",
              "length_batch(n)",
              "lastevent",
              "keepall",
              "unique(key, ...)",
              "firstunique(key, ...)",
              "firstlength(n)",
              "groupwin(key, ...)#length(n)",
              "sort(n, value [desc], ...)",
              "time(5 sec)",
              "time_batch(5 sec [, reference])",
              "time_length_batch(5 sec, n)",
              "ext_timed(time, 5 sec)")
          .collect(
              Collectors.toUnmodifiableMap(form -> form.replaceFirst("\\(.*", ""), form -> form));

  private static final Map<Pattern, Duration> UNITS =
      Map.of(
          Pattern.compile("ms|msecs?|milliseconds?"), Duration.ofMillis(1),
          Pattern.compile("s|secs?|seconds?"), Duration.ofSeconds(1),
          Pattern.compile("mins?|minutes?"), Duration.ofMinutes(1),
          Pattern.compile("h|hours?"), Duration.ofHours(1),
          Pattern.compile("d|days?"), Duration.ofDays(1),
          Pattern.compile("weeks?"), Duration.ofDays(7));

  private static final BigDecimal LONGEST = BigDecimal.valueOf(1L << 50);

  /**
   * The expressions that the windows read. Keys are places in this list until it has been planned.
   */
  private final List<SqlNode> operands = new ArrayList<>();

  private final ExpressionRewriter expressions;

  private DataWindowCalls(ExpressionRewriter expressions) {
    this.expressions = expressions;
  }

  /** The condition that stands for the windows after one stream, of which there is at least one. */
  static SqlNode condition(List<SqlNode> written, int id, ExpressionRewriter expressions) {
    List<SqlCall> windows = written.stream().map(SqlCall.class::cast).toList();
    windows.forEach(DataWindowCalls::requireKnown);
    DataWindowCalls calls = new DataWindowCalls(expressions);
    Function<List<Integer>, DataWindow> shape = calls.shape(windows);
    return new DataWindowMarker(id, shape, Util.last(windows).getParserPosition())
        .createCall(windows.get(0).getParserPosition(), calls.operands);
  }

  private Function<List<Integer>, DataWindow> shape(List<SqlCall> windows) {
    SqlCall first = windows.get(0);
    List<SqlCall> batches = windows.stream().filter(each -> name(each).endsWith("_batch")).toList();
    if (batches.size() > 1) {
      throw SqlText.unsupported(
          batches.get(1).getParserPosition(),
          "a stream can have only one batch window; for a period and a size, write "
              + SIGNATURES.get("time_length_batch"));
    }
    boolean grouped = name(first).equals("groupwin");
    if (grouped && windows.size() == 1) {
      throw SqlText.unsupported(
          first.getParserPosition(),
          "groupwin needs a data window after it: " + SIGNATURES.get("groupwin"));
    }
    UnaryOperator<List<Integer>> keys = grouped ? keys(first) : columns -> List.of();
    List<Function<List<Integer>, RetentionRule>> rules = new ArrayList<>();
    for (SqlCall window : Util.skip(windows, grouped ? 1 : 0)) {
      if (name(window).equals("keepall")) {
        requireArguments(window, 0, 0);
      } else {
        rules.add(rule(window));
      }
    }
    return columns ->
        simplest(rules.stream().map(rule -> rule.apply(columns)).toList(), keys.apply(columns));
  }

  /** The commonest windows have operators of their own, which are faster. */
  private static DataWindow simplest(List<RetentionRule> rules, List<Integer> groups) {
    if (rules.isEmpty()) {
      return new DataWindow.KeepAll();
    }
    RetentionRule only = rules.size() == 1 ? rules.get(0) : null;
    List<Integer> keys =
        Stream.concat(groups.stream(), rules.get(0).keys().stream()).distinct().toList();
    if (only instanceof RetentionRule.Last last) {
      return new DataWindow.Length(last.size(), keys);
    }
    if (only instanceof RetentionRule.First first && first.size() == 1) {
      return new DataWindow.FirstUnique(keys);
    }
    if (only instanceof RetentionRule.Batched batched && groups.isEmpty()) {
      return batched.window();
    }
    return only instanceof RetentionRule.Period time && groups.isEmpty()
        ? new DataWindow.Time(time.millis())
        : new DataWindow.Intersection(rules, groups);
  }

  private Function<List<Integer>, RetentionRule> rule(SqlCall call) {
    String name = name(call);
    switch (name) {
      case "unique", "firstunique" -> {
        return keys(call)
            .andThen(
                keys ->
                    name.equals("unique")
                        ? new RetentionRule.Last(1, keys)
                        : new RetentionRule.First(1, keys));
      }
      case "lastevent" -> {
        requireArguments(call, 0, 0);
        return columns -> new RetentionRule.Last(1, List.of());
      }
      case "length", "firstlength" -> {
        requireArguments(call, 1, 1);
        long size = size(call, 0);
        return columns ->
            name.equals("length")
                ? new RetentionRule.Last(size, List.of())
                : new RetentionRule.First(size, List.of());
      }
      case "time" -> {
        requireArguments(call, 1, 1);
        long millis = period(call.operand(0), name);
        return columns -> new RetentionRule.Period(millis);
      }
      case "ext_timed" -> {
        requireArguments(call, 2, 2);
        long millis = period(call.operand(1), name);
        int time = read(UseOperator.argument(expression(call, call.operand(0)), DataType.DATETIME));
        return columns -> new RetentionRule.ColumnPeriod(columns.get(time), millis);
      }
      case "sort" -> {
        return sorted(call);
      }
      case "groupwin" ->
          throw SqlText.unsupported(
              call.getParserPosition(), "groupwin must be the first data window of a stream");
      default -> {
        RetentionRule batched = new RetentionRule.Batched(batch(call));
        return columns -> batched;
      }
    }
  }

  /** As in Esper, NULL is lower than any value. */
  private Function<List<Integer>, RetentionRule> sorted(SqlCall call) {
    requireArguments(call, 2, Integer.MAX_VALUE);
    long size = size(call, 0);
    List<Function<List<Integer>, SortKey>> order = new ArrayList<>();
    for (SqlNode written : Util.skip(call.getOperandList())) {
      SortKeySyntax key = SortKeySyntax.of(written);
      int place = read(expression(call, key.value()));
      order.add(columns -> new SortKey(columns.get(place), key.descending(), !key.descending()));
    }
    return columns ->
        new RetentionRule.Sorted(size, order.stream().map(key -> key.apply(columns)).toList());
  }

  private static DataWindow batch(SqlCall call) {
    String name = name(call);
    if (name.equals("length_batch")) {
      requireArguments(call, 1, 1);
      return new DataWindow.LengthBatch(size(call, 0));
    }
    boolean counts = name.equals("time_length_batch");
    requireArguments(call, counts ? 2 : 1, 2);
    long millis = period(call.operand(0), name);
    if (counts) {
      return new DataWindow.TimeLengthBatch(millis, size(call, 1));
    }
    return new DataWindow.TimeBatch(
        millis,
        call.operandCount() == 2
            ? SqlLiterals.count(
                withoutLongSuffix(call.operand(1)), 0, "the reference, in epoch milliseconds,")
            : null);
  }

  private UnaryOperator<List<Integer>> keys(SqlCall call) {
    requireArguments(call, 1, Integer.MAX_VALUE);
    List<Integer> places =
        call.getOperandList().stream().map(key -> read(expression(call, key))).toList();
    return columns -> places.stream().map(columns::get).distinct().toList();
  }

  private SqlNode expression(SqlCall window, SqlNode argument) {
    if (argument instanceof SqlNodeList || argument.getKind() == SqlKind.DESCENDING) {
      throw SqlNodes.invalid(argument, "write " + SIGNATURES.get(name(window)));
    }
    return expressions.rewrite(argument);
  }

  private int read(SqlNode expression) {
    operands.add(expression);
    return operands.size() - 1;
  }

  private static long size(SqlCall call, int index) {
    return SqlLiterals.count(call.operand(index), 1, "the size of " + name(call));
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
