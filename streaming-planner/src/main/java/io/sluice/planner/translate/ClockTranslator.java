package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.StatelessSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.temporal.TemporalFilterSpec;
import io.sluice.core.union.UnionSpec;
import io.sluice.core.unnest.UnnestSpec;
import io.sluice.core.window.Window;
import io.sluice.planner.codegen.ClockCompiler;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.plan.PlanNode;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Plans the uses of NOW() in a view. A test of it becomes a temporal filter, whether it filters
 * rows or is selected. A value of it alone is a stamp, which is computed once.
 */
final class ClockTranslator {
  private ClockTranslator() {}

  /**
   * Conditions over a relation's columns, with those on the time as one, as late as they mean the
   * same. So one operator holds the rows, and only those that the others let through.
   */
  static List<RexNode> gathered(Relation input, List<RexNode> conditions) {
    List<RexNode> ordered = new ArrayList<>();
    boolean lastIsOnTime = false;
    for (RexNode condition : conditions) {
      boolean plain = FromTranslator.isPlain(condition);
      boolean onTime = plain && ClockOperator.isIn(input.resolve(condition));
      int last = ordered.size() - 1;
      if (lastIsOnTime && onTime) {
        ordered.set(
            last, Expressions.REX.makeCall(SqlStdOperatorTable.AND, ordered.get(last), condition));
      } else if (lastIsOnTime && (plain || opensFixedWindow(condition))) {
        ordered.add(last, condition);
      } else {
        ordered.add(condition);
        lastIsOnTime = onTime;
      }
    }
    return ordered;
  }

  static List<RexNode> without(List<RexNode> conditions) {
    return conditions.stream().filter(condition -> !ClockOperator.isIn(condition)).toList();
  }

  static List<RexNode> among(List<RexNode> conditions) {
    return conditions.stream().filter(ClockOperator::isIn).toList();
  }

  /** The rows that meet conditions on the time, which are over the relation's source. */
  static Relation filter(Relation input, List<RexNode> conditions) {
    if (conditions.isEmpty()) {
      return input;
    }
    if (input.window() != null && conditions.stream().allMatch(ClockTranslator::readsOnlyBounds)) {
      // It can wait for the window's results, which are far fewer than its events.
      return input.where(conditions);
    }
    return filterClosed(input, conditions);
  }

  /** As {@link #filter}, once any open window has been closed. */
  static Relation filterClosed(Relation input, List<RexNode> conditions) {
    int width = input.columns().size();
    Relation closed =
        WindowTranslator.close(input.select(Expressions.concat(input.columns(), conditions)));
    return apply(
        closed.select(closed.columns().subList(0, width)),
        Util.skip(closed.columns(), width),
        List.of());
  }

  /** The relation with each test of the time in its columns read from a flag that is kept true. */
  static Relation flagged(Relation input) {
    if (testsIn(input).isEmpty()) {
      return input;
    }
    Relation closed = WindowTranslator.close(input);
    return apply(closed, List.of(), testsIn(closed));
  }

  /** A row is computed again when the clock takes it away, and must then be known by its values. */
  static void refuseRandomAbove(RowSource source, List<RexNode> columns) {
    if (source instanceof RowSource.Planned planned
        && !columns.stream().allMatch(RexUtil::isDeterministic)
        && isBelow(planned.node())) {
      throw randomRefusal();
    }
  }

  /** Whether a temporal filter is at or below the node. */
  private static boolean isBelow(PlanNode node) {
    return node instanceof PlanNode.Step step
        && (step.operator() instanceof TemporalFilterSpec
            || step.inputs().stream().anyMatch(ClockTranslator::isBelow));
  }

  /** The clock gives rows when no event comes, and they must not wait for one. */
  static void refuseOrderAbove(PlanNode node) {
    if (node instanceof PlanNode.Step step && step.operator().usesTime() && isBelow(step)) {
      throw ClockOperator.refusal(
          "in rows that go into a window or are joined to one",
          "write the condition in a WHERE that comes after that");
    }
    node.inputs().forEach(ClockTranslator::refuseOrderAbove);
  }

  /** Only the view itself knows a leaving row without its stamp. */
  static void refuseInnerStamps(RowSource source, List<RexNode> outputs) {
    if (outputs.stream().noneMatch(ClockOperator::isStamp)) {
      return;
    }
    if (source.traits().changing()) {
      throw ClockOperator.refusal(
          "as a stamp on rows that change and are worked on further",
          "select it in the outermost SELECT, or use rowtime for when an event came");
    }
    if (source instanceof RowSource.Planned planned && planned.node() instanceof PlanNode.Values) {
      throw ClockOperator.refusal(
          "in a subquery that reads no stream", "write NOW() where its value is used");
    }
  }

  /** The time by which aggregates are to order rows that have passed a temporal filter. */
  static Optional<RexNode> orderOf(Relation input, List<AggregateCall> calls) {
    List<AggregateCall> ordered = calls.stream().filter(AggregateCall::dependsOnOrder).toList();
    if (ordered.isEmpty()
        || !(input.source() instanceof RowSource.Planned rows)
        || !hasFilteredEvents(rows.node())) {
      return Optional.empty();
    }
    Optional<RexNode> time = carriedTime(rows);
    if (time.isEmpty() || ordered.stream().anyMatch(call -> call.user() != null)) {
      throw ClockOperator.refusal(
          "and also keep the order of time for " + "FIRST_VALUE, LAST_VALUE, COLLECT or the like",
          time.isEmpty()
              ? "test NOW() in the WHERE of the SELECT that has the aggregate, or use ARG_MAX or"
                  + " ARG_MIN with the time"
              : "a plug-in's aggregate takes rows only as they come, so cut a window");
    }
    return time;
  }

  /** Whether the rows are events of a temporal filter, or are made of those one by one. */
  private static boolean hasFilteredEvents(PlanNode node) {
    if (!(node instanceof PlanNode.Step step)) {
      return false;
    }
    OperatorSpec spec = step.operator();
    if (spec instanceof TemporalFilterSpec filter && filter.eventTime() != null) {
      return true;
    }
    return (spec instanceof StatelessSpec
            || spec instanceof TemporalFilterSpec
            || spec instanceof LookupSpec
            || spec instanceof TemporalJoinSpec
            || spec instanceof UnnestSpec
            || spec instanceof UnionSpec)
        && step.inputs().stream().anyMatch(ClockTranslator::hasFilteredEvents);
  }

  /** The events' time, which is one of the given columns if it can be. */
  private static Optional<RexNode> eventTime(Relation input, List<RexNode> columns) {
    if (input.source().traits().changing()) {
      return carriedTime(input.source());
    }
    return columns.stream()
        .filter(column -> input.role(column) == ColumnRole.TIME)
        .filter(column -> SqlTypeUtil.isTimestamp(column.getType()))
        .findFirst()
        .or(() -> Optional.of(Expressions.ROWTIME));
  }

  private static Optional<RexNode> carriedTime(RowSource source) {
    return source instanceof RowSource.Planned planned
            && planned.node() instanceof PlanNode.Step step
            && step.operator() instanceof TemporalFilterSpec filter
        ? Optional.ofNullable(filter.eventTime())
            .map(column -> Expressions.input(column, DataType.DATETIME))
        : Optional.empty();
  }

  private static Relation apply(Relation input, List<RexNode> conditions, List<RexNode> flags) {
    List<RexNode> asked = Expressions.concat(conditions, flags);
    refuseUntestable(input, asked);
    OperatorInputs inputs = new OperatorInputs();
    List<RexNode> carried = inputs.carry(asked, part -> false);
    List<RexNode> columns = inputs.carry(input.columns(), flags::contains);
    Integer eventTime = eventTime(input, inputs.columns()).map(inputs::add).orElse(null);
    RowSource.Planned rows = input.compute(inputs.columns()).eachEventOnce();
    int width = rows.fields().size();
    RexNode now = Expressions.input(width, DataType.DATETIME);
    List<RexNode> tests =
        Expressions.replace(
            carried,
            part ->
                part instanceof RexCall call && call.getOperator() instanceof ClockOperator
                    ? Expressions.cast(now, call.getType())
                    : null);
    TemporalFilterSpec operator =
        ClockCompiler.compile(
            rows.fields(),
            rows.traits().changing(),
            eventTime,
            tests.subList(0, conditions.size()),
            Util.skip(tests, conditions.size()));
    return Relation.of(
        new RowSource.Planned(
            rows.feeding(operator),
            operator.outputFields(),
            Map.of(),
            rows.traits().points(true),
            rows.times()),
        Expressions.replace(
            columns,
            part ->
                flags.contains(part)
                    ? Expressions.input(width + flags.indexOf(part), DataType.BOOLEAN)
                    : null));
  }

  private static void refuseUntestable(Relation input, List<RexNode> tests) {
    if (LookupTranslator.isTable(input)) {
      throw ClockOperator.refusal(
          "in a condition on a lookup table alone",
          "write the condition in a WHERE that comes after the join");
    }
    if (OverTranslator.anyIn(tests)) {
      throw ClockOperator.refusal("in one condition with OVER", "select that in a subquery");
    }
    if (!tests.stream().allMatch(RexUtil::isDeterministic)) {
      throw randomRefusal();
    }
  }

  private static SluiceException randomRefusal() {
    return ClockOperator.refusal(
        "beside a random number, which would differ when its row leaves",
        "select that in a subquery, and test NOW() outside");
  }

  /** No event moves its bounds, so a filter may as well come after it. */
  private static boolean opensFixedWindow(RexNode condition) {
    return WindowTranslator.isOpening(condition)
        && ((WindowDefinition) ((RexCall) condition).getOperator())
                .shape()
                .in(ZoneOffset.UTC, List.of())
            instanceof Window.Fixed;
  }

  private static List<RexNode> testsIn(Relation rows) {
    return List.copyOf(
        Expressions.find(
            rows.columns(),
            part -> SqlTypeUtil.isBoolean(part.getType()) && ClockOperator.isIn(part)));
  }

  private static boolean readsOnlyBounds(RexNode condition) {
    List<RexNode> parts = List.of(condition);
    return !Expressions.find(parts, Expressions::isBound).isEmpty()
        && Expressions.inputsOf(parts).isEmpty()
        && Expressions.find(parts, Expressions.ROWTIME::equals).isEmpty();
  }
}
