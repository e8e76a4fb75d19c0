package io.sluice.planner.finite;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.Keys;
import io.sluice.planner.statistic.ArgExtreme;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The groups of one grouping set.
 *
 * @param keys columns of the input
 * @param timed whether a group has the time of its latest row
 */
record GroupLayout(
    List<Field> input, List<Integer> keys, List<AggregateCall> calls, boolean timed) {
  /**
   * How the rows reach an aggregate. Where that would hold or box all of a group's values, a stage
   * that can spill reduces them first.
   */
  enum Route {
    DIRECT,
    /** Through a {@link Deduplicator}. */
    DISTINCT,
    /** Through {@link OrderStatistics}. */
    SORTED,
    /** Through {@link ExtremeRows}. */
    EXTREME
  }

  List<Field> keyFields() {
    return Keys.fields(input, keys);
  }

  /** The keys and then the calls. */
  List<Field> outputFields() {
    return Stream.concat(keyFields().stream(), calls.stream().map(call -> call.resultField(input)))
        .toList();
  }

  Route route(int number) {
    AggregateCall call = calls.get(number);
    if (call.user() instanceof ArgExtreme) {
      return Route.EXTREME;
    }
    if (!call.distinct()) {
      return call.user() instanceof OrderStatistic ? Route.SORTED : Route.DIRECT;
    }
    return !call.dependsOnOrder()
            && call.kind() != AggregateKind.MIN
            && call.kind() != AggregateKind.MAX
        ? Route.DISTINCT
        : Route.DIRECT;
  }

  /** The columns of the input that a call's stage gets: the keys and then the arguments. */
  List<Integer> stageColumns(int call) {
    return Stream.concat(keys.stream(), calls.get(call).arguments().stream()).toList();
  }

  /** The fields that a call's stage gives, in the same order. */
  List<Field> stageOutput(int call) {
    List<Field> fields = new ArrayList<>(Keys.fields(input, stageColumns(call)));
    if (route(call) == Route.SORTED && fields.get(keys.size()).type().kind() != TypeKind.ANY) {
      fields.set(keys.size(), calls.get(call).resultField(input));
    }
    return fields;
  }

  /** The running values of one call, for the rows of the input or for those of its stage. */
  Aggregates newAggregates(int number, OperatorContext context) {
    AggregateCall call = calls.get(number);
    if (route(number) == Route.DIRECT) {
      return new Aggregates(List.of(call), input, context);
    }
    List<Integer> arguments =
        IntStream.range(keys.size(), keys.size() + call.arguments().size()).boxed().toList();
    return new Aggregates(
        List.of(new AggregateCall(call.kind(), arguments, false, call.user())),
        stageOutput(number),
        context);
  }

  /** Whether the results are the same however the rows are cut into parts that are merged. */
  boolean mergesExactly() {
    return IntStream.range(0, calls.size())
        .allMatch(call -> route(call) == Route.DIRECT && calls.get(call).user() == null);
  }
}
