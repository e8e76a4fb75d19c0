package io.sluice.planner.function;

import static org.apache.calcite.sql.fun.SqlLibraryOperators.*;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.spi.UserAggregate;
import io.sluice.core.window.SeriesFunction;
import io.sluice.planner.sketch.ApproxCountDistinct;
import io.sluice.planner.sketch.ApproxPercentile;
import io.sluice.planner.statistic.ArgExtreme;
import io.sluice.planner.statistic.PairStatistic;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** The aggregates that need no plug-in, by name. */
final class BuiltInAggregates {
  private static final Map<String, AggregateOperator> BY_NAME = new HashMap<>();

  static {
    add(AggregateKind.COUNT, "COUNT");
    add(AggregateKind.SUM, "SUM");
    add(AggregateKind.AVG, "AVG");
    add(AggregateKind.MIN, "MIN BOOL_AND EVERY");
    add(AggregateKind.MAX, "MAX BOOL_OR");
    add(AggregateKind.VAR_POP, "VAR_POP VAR");
    add(AggregateKind.VAR_SAMP, "VAR_SAMP VARIANCE VARS");
    add(AggregateKind.STDDEV_POP, "STDDEV_POP");
    add(AggregateKind.STDDEV_SAMP, "STDDEV_SAMP STDDEV STDDEVS");
    add(AggregateKind.FIRST_VALUE, "FIRST_VALUE");
    add(AggregateKind.LAST_VALUE, "LAST_VALUE");
    add(AggregateKind.FIRST_NON_NULL, "ANY_VALUE");
    add(AggregateKind.COLLECT, "COLLECT ARRAY_AGG");
    add(new ApproxCountDistinct(), new ApproxPercentile());
    add(PairStatistic.values());
    add(ArgExtreme.values());
    for (SeriesFunction series : SeriesFunction.values()) {
      BY_NAME.put(series.name(), AggregateOperator.of(series));
    }
  }

  private BuiltInAggregates() {}

  static Map<String, AggregateOperator> byName() {
    return Collections.unmodifiableMap(BY_NAME);
  }

  private static void add(AggregateKind kind, String names) {
    for (String name : names.split(" ")) {
      BY_NAME.put(name, AggregateOperator.of(kind));
    }
  }

  private static void add(UserAggregate<?>... functions) {
    for (UserAggregate<?> function : functions) {
      BY_NAME.put(function.name(), AggregateOperator.of(function));
    }
  }
}
