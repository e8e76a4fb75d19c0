package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.core.window.WindowSpec;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.WindowBound;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;

/**
 * Plans one GROUP BY or DISTINCT: inside its window if it has one, and else as a changing result.
 */
final class AggregateTranslator {
  private final Aggregate aggregate;
  private final Relation input;
  private final List<RexNode> groups;
  private final OperatorInputs inputs = new OperatorInputs();
  private final List<Integer> keys;

  private AggregateTranslator(Aggregate aggregate, Relation input) {
    this.aggregate = aggregate;
    this.input = input;
    this.groups = aggregate.getGroupSet().asList().stream().map(input.columns()::get).toList();
    this.keys =
        inputs.addAll(groups.stream().filter(group -> !Expressions.isBound(group)).toList());
  }

  static Relation translate(
      Aggregate aggregate, Relation input, Demand demand, Translator.Options options) {
    if (aggregate.getGroupType() != Aggregate.Group.SIMPLE) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "ROLLUP, CUBE and GROUPING SETS cannot run on a stream; write one query for each"
              + " grouping");
    }
    if (SeriesTranslator.isNeeded(aggregate)) {
      return SeriesTranslator.continuous(aggregate, input, options.stateTtl());
    }
    Optional<Relation> inWindow = insideWindow(aggregate, input);
    if (inWindow.isPresent()) {
      return inWindow.get();
    }
    Relation rows = WindowTranslator.close(input);
    AggregateTranslator translator = new AggregateTranslator(aggregate, rows);
    return translator.groups.stream()
            .map(rows::role)
            .anyMatch(rows.source().traits()::identifiesWindow)
        ? translator.ofWindowResults()
        : translator.unwindowed(demand.place() == Demand.Place.OUTERMOST_SELECT, options);
  }

  /** The grouping as part of the operator of the input's open window, if it can be. */
  static Optional<Relation> insideWindow(Aggregate aggregate, Relation input) {
    return insideWindow(
        aggregate,
        input,
        inputs ->
            aggregate.getAggCallList().stream()
                .map(call -> PlannedAggregate.of(call, input, inputs))
                .toList());
  }

  /** With other calls than the aggregate's own. */
  static Optional<Relation> insideWindow(
      Aggregate aggregate,
      Relation input,
      Function<OperatorInputs, List<PlannedAggregate>> planner) {
    OpenWindow window = input.window();
    if (window == null) {
      return Optional.empty();
    }
    AggregateTranslator fused = new AggregateTranslator(aggregate, input);
    List<PlannedAggregate> calls = planner.apply(fused.inputs);
    return fused.canRunInside(window.withoutClock())
        ? Optional.of(fused.inWindow(window, calls))
        : Optional.empty();
  }

  /** Whether each group lies in one window, and nothing but the grouping reads the bounds. */
  private boolean canRunInside(OpenWindow window) {
    Set<Boolean> ends = new HashSet<>();
    groups.stream()
        .filter(Expressions::isBound)
        .forEach(bound -> ends.add(((WindowBound) ((RexCall) bound).getOperator()).isEnd()));
    Window shape = window.shape();
    boolean oneBoundTells =
        shape instanceof Window.Session
            ? groups.containsAll(window.partition())
            : ends.contains(true) || Traits.hasOneLength(shape);
    return (ends.size() == 2 || (ends.size() == 1 && oneBoundTells))
        && !window.filtersByBounds()
        && Expressions.find(inputs.columns(), Expressions::isBound).isEmpty();
  }

  private Relation inWindow(OpenWindow window, List<PlannedAggregate> calls) {
    WindowTranslator.Feed feed =
        WindowTranslator.feed(input, window, window.withoutClock().conditions(), inputs);
    WindowSpec operator =
        new WindowAggregateSpec(
            feed.window(),
            feed.events().fields(),
            keys,
            specs(calls),
            feed.visible(),
            feed.events().traits().lifetimes());
    Relation results = Relation.of(WindowTranslator.results(feed, operator));
    return ClockTranslator.filter(
        results.select(WindowTranslator.withBounds(byKey(results, calls), results)),
        WindowTranslator.withBounds(window.onClock(), results));
  }

  /** The results of one window all have one time, so a window of a millisecond gathers them. */
  private Relation ofWindowResults() {
    List<PlannedAggregate> calls = calls(false);
    RowSource.Planned rows = input.compute(inputs.columns());
    WindowSpec operator =
        new WindowAggregateSpec(new Window.Tumble(1, 0), rows.fields(), keys, specs(calls));
    Map<Integer, ColumnRole> roles = ColumnRole.groups(keys.size());
    roles.replaceAll(
        (key, group) ->
            EnumSet.of(ColumnRole.TIME, ColumnRole.WINDOW_START, ColumnRole.WINDOW_END)
                    .contains(rows.role(key))
                ? rows.role(key)
                : group);
    Relation results =
        Relation.of(
            new RowSource.Planned(
                rows.feeding(operator), operator.outputFields(), roles, rows.traits()));
    return results.select(byKey(results, calls));
  }

  private Relation unwindowed(boolean outermost, Translator.Options options) {
    List<RexNode> plainColumns = new ArrayList<>();
    for (var call : aggregate.getAggCallList()) {
      if (isUngrouped(call.getAggregation())) {
        plainColumns.add(input.columns().get(call.getArgList().get(0)));
      }
    }
    boolean perEvent = !groups.containsAll(plainColumns);
    List<PlannedAggregate> calls = calls(true);
    inputs.addAll(plainColumns);
    if (input.source().traits().changing()
        && specs(calls).stream().anyMatch(AggregateCall::dependsOnOrder)) {
      // A leaving row is known only by its values, so all that tells it from others must come
      // along.
      inputs.addAll(Expressions.inputs(input.source().fields()));
    }
    int timeColumn =
        ClockTranslator.orderOf(input, specs(calls))
            .map(inputs::add)
            .orElse(GroupAggregateSpec.NO_TIME);
    RowSource.Planned rows = input.compute(inputs.columns()).eachEventOnce();
    // With no GROUP BY there is a row even for no events, which a relational group does not have.
    boolean total = options.kept() && groups.isEmpty() && !perEvent;
    boolean outlivesInput = total || (!outermost && groups.isEmpty() && rows.traits().changing());
    GroupAggregateSpec.Shape shape = GroupAggregateSpec.Shape.RELATIONAL;
    if (perEvent) {
      shape = GroupAggregateSpec.Shape.PER_EVENT;
    } else if (total) {
      shape = GroupAggregateSpec.Shape.TOTAL;
    } else if ((outermost && !calls.isEmpty()) || outlivesInput) {
      shape = GroupAggregateSpec.Shape.PER_GROUP;
    }
    boolean esperShape = shape != GroupAggregateSpec.Shape.RELATIONAL && !outlivesInput;
    boolean removals = !esperShape || options.changes() != ChangeSelectionSpec.ISTREAM;
    long ttl = outlivesInput ? StateTtl.FOREVER : rows.ttl(options.stateTtl());
    GroupAggregateSpec operator =
        new GroupAggregateSpec(
            rows.fields(),
            keys,
            specs(calls),
            shape,
            rows.traits().changing(),
            removals,
            ttl,
            timeColumn);
    boolean changing = removals && (rows.traits().changing() || (!perEvent && !calls.isEmpty()));
    RowSource.Planned grouped =
        new RowSource.Planned(
            DataWindowTranslator.aggregate(rows.node(), operator),
            operator.outputFields(),
            ColumnRole.groups(keys.size()),
            rows.traits().resultsOf(null).points(changing),
            TimeColumns.among(input, inputs.columns().subList(0, keys.size())));
    // Its first row removes the values of no events, which were never given.
    Relation results =
        Relation.of(
            outlivesInput && !perEvent && !total
                ? grouped.through(LimitSpec.ALL_BUT_THE_FIRST)
                : grouped);

    // In either shape the keys come first, in the order in which they were added to the inputs.
    List<RexNode> columns = new ArrayList<>();
    groups.forEach(group -> columns.add(results.columns().get(inputs.add(group))));
    Iterator<RexNode> plain = plainColumns.iterator();
    Iterator<RexNode> computed =
        values(results, results.columns().size() - calls.size(), calls).iterator();
    aggregate
        .getAggCallList()
        .forEach(
            call ->
                columns.add(
                    isUngrouped(call.getAggregation())
                        ? results.columns().get(inputs.add(plain.next()))
                        : computed.next()));
    return results.select(columns);
  }

  /** The groups and then the calls, from an operator that gives the keys and then the calls. */
  private List<RexNode> byKey(Relation results, List<PlannedAggregate> calls) {
    return Expressions.concat(
        groups.stream()
            .map(
                group ->
                    Expressions.isBound(group) ? group : results.columns().get(inputs.add(group)))
            .toList(),
        values(results, keys.size(), calls));
  }

  private static List<RexNode> values(Relation results, int first, List<PlannedAggregate> calls) {
    return IntStream.range(0, calls.size())
        .mapToObj(call -> calls.get(call).result().apply(results.columns().get(first + call)))
        .toList();
  }

  private List<PlannedAggregate> calls(boolean skipUngrouped) {
    List<PlannedAggregate> calls = new ArrayList<>();
    for (var call : aggregate.getAggCallList()) {
      if (!skipUngrouped || !isUngrouped(call.getAggregation())) {
        calls.add(PlannedAggregate.of(call, input, inputs));
      }
    }
    return calls;
  }

  private static boolean isUngrouped(SqlAggFunction function) {
    return function.equals(AggregateOperator.UNGROUPED);
  }

  private static List<AggregateCall> specs(List<PlannedAggregate> calls) {
    return calls.stream().map(PlannedAggregate::call).toList();
  }
}
