package io.sluice.core.harness;

import static io.sluice.core.harness.Scripts.KEY;
import static io.sluice.core.harness.Scripts.LOOSE;
import static io.sluice.core.harness.Scripts.MONEY;
import static io.sluice.core.harness.Scripts.REAL;
import static io.sluice.core.harness.Scripts.VISIBLE;
import static io.sluice.core.harness.Scripts.WHOLE;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.harness.Step.Event;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every aggregate, computed from scratch over the columns of {@link Scripts}. */
public final class NaiveAggregates {
  private static final MathContext PRECISE = new MathContext(40);

  private NaiveAggregates() {}

  /** A few calls, of which some depend on order if {@code ordered}. */
  public static List<AggregateCall> randomCalls(Random random, boolean ordered) {
    List<AggregateCall> calls = new ArrayList<>();
    while (calls.size() < 6) {
      AggregateCall call = randomCall(random);
      if (ordered || !call.dependsOnOrder()) {
        calls.add(call);
      }
    }
    return calls;
  }

  private static AggregateCall randomCall(Random random) {
    AggregateKind kind =
        List.of(AggregateKind.values()).get(random.nextInt(AggregateKind.values().length));
    int number = List.of(WHOLE, REAL, MONEY, LOOSE).get(random.nextInt(4));
    int any = random.nextInt(3) > 0 ? number : random.nextBoolean() ? KEY : VISIBLE;
    boolean distinct = random.nextInt(3) == 0;
    return switch (kind) {
      case COUNT ->
          new AggregateCall(
              kind,
              List.of(any, KEY).subList(0, distinct ? 1 + random.nextInt(2) : random.nextInt(2)),
              distinct);
      case SUM, AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP ->
          new AggregateCall(kind, List.of(number), distinct);
      case MIN, MAX, COLLECT -> new AggregateCall(kind, List.of(any), distinct);
      case FIRST_VALUE, LAST_VALUE, FIRST_NON_NULL, LAST_NON_NULL -> AggregateCall.of(kind, any);
      case USER ->
          new AggregateCall(
              kind,
              List.of(WHOLE),
              distinct,
              random.nextBoolean() ? new Concatenation() : new SquareSum());
    };
  }

  public static List<Object> results(List<AggregateCall> calls, List<Event> events) {
    return calls.stream().map(call -> result(call, events)).toList();
  }

  public static Object result(AggregateCall call, List<Event> events) {
    Stream<List<Object>> present =
        events.stream()
            .map(event -> event.get(call.arguments()))
            .filter(row -> !row.contains(null));
    List<List<Object>> rows = (call.distinct() ? present.distinct() : present).toList();
    List<Object> values =
        rows.stream().filter(row -> !row.isEmpty()).map(row -> row.get(0)).toList();
    return switch (call.kind()) {
      case COUNT -> (Object) (long) rows.size();
      case SUM -> values.isEmpty() ? null : sum(values);
      case AVG -> values.isEmpty() ? null : average(values);
      case MIN -> values.stream().min(NaiveAggregates::compare).orElse(null);
      case MAX -> values.stream().max(NaiveAggregates::compare).orElse(null);
      case VAR_POP -> variance(values, 0, false);
      case VAR_SAMP -> variance(values, 1, false);
      case STDDEV_POP -> variance(values, 0, true);
      case STDDEV_SAMP -> variance(values, 1, true);
      case FIRST_VALUE -> events.isEmpty() ? null : events.get(0).get(call.arguments().get(0));
      case LAST_VALUE ->
          events.isEmpty() ? null : events.get(events.size() - 1).get(call.arguments().get(0));
      case FIRST_NON_NULL -> values.isEmpty() ? null : values.get(0);
      case LAST_NON_NULL -> values.isEmpty() ? null : values.get(values.size() - 1);
      case COLLECT -> values;
      case USER ->
          call.user() instanceof SquareSum
              ? (Object) values.stream().mapToLong(value -> (Long) value * (Long) value).sum()
              : values.stream().map(value -> value + ";").collect(Collectors.joining());
    };
  }

  private static int compare(Object left, Object right) {
    return left instanceof Number number
        ? Double.compare(number.doubleValue(), ((Number) right).doubleValue())
        : left.toString().compareTo(right.toString());
  }

  private static BigDecimal exact(Object value) {
    return value instanceof Double real ? new BigDecimal(real) : new BigDecimal(value.toString());
  }

  private static BigDecimal exactSum(List<Object> values) {
    return values.stream().map(NaiveAggregates::exact).reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  /** The sum of the values that are not finite, which is 0 if there are none. */
  private static double special(List<Object> values) {
    return values.stream()
        .mapToDouble(value -> ((Number) value).doubleValue())
        .filter(value -> !Double.isFinite(value))
        .reduce(0, Double::sum);
  }

  private static Object sum(List<Object> values) {
    if (special(values) != 0) {
      return special(values);
    }
    if (values.stream().allMatch(Long.class::isInstance)) {
      return exactSum(values).longValueExact();
    }
    return values.get(0) instanceof BigDecimal
        ? exactSum(values)
        : (Object) exactSum(values).doubleValue();
  }

  private static Object average(List<Object> values) {
    if (special(values) != 0) {
      return special(values);
    }
    BigDecimal count = BigDecimal.valueOf(values.size());
    return values.get(0) instanceof BigDecimal
        ? exactSum(values).divide(count, 6, RoundingMode.HALF_UP)
        : (Object) exactSum(values).divide(count, PRECISE).doubleValue();
  }

  private static Object variance(List<Object> values, int lostDegrees, boolean root) {
    if (values.size() <= lostDegrees) {
      return null;
    }
    if (special(values) != 0) {
      return Double.NaN;
    }
    List<Object> reals =
        values.stream().<Object>map(value -> ((Number) value).doubleValue()).toList();
    BigDecimal count = BigDecimal.valueOf(values.size());
    BigDecimal sum = exactSum(reals);
    BigDecimal variance =
        reals.stream()
            .map(value -> exact(value).multiply(count).subtract(sum).round(PRECISE).pow(2))
            .reduce(BigDecimal.ZERO, (a, b) -> a.add(b, PRECISE))
            .divide(
                count.pow(2).multiply(BigDecimal.valueOf((long) values.size() - lostDegrees)),
                PRECISE);
    return (root ? variance.sqrt(PRECISE) : variance).doubleValue();
  }
}
