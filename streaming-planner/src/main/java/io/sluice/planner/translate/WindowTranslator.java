package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.convert.Times;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.BackdateSpec;
import io.sluice.core.window.ColumnTime;
import io.sluice.core.window.RetimeSpec;
import io.sluice.core.window.ViewEventsSpec;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.core.window.WindowRowsSpec;
import io.sluice.core.window.WindowSpec;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.codegen.CalcCompiler;
import io.sluice.planner.codegen.ExpressionText;
import io.sluice.planner.function.InMillisOperator;
import io.sluice.planner.function.ReadTimeOperator;
import io.sluice.planner.function.WindowBound;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.HidingCalcSpec;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Plans windows. */
final class WindowTranslator {
  /** What a window's operator is fed. */
  record Feed(RowSource.Planned events, Window window, int visible) {}

  private WindowTranslator() {}

  static boolean isOpening(RexNode condition) {
    return condition instanceof RexCall call && call.getOperator() instanceof WindowDefinition;
  }

  /** Puts a relation's rows into a window. */
  static Relation open(Relation rows, RexCall opening) {
    WindowDefinition definition = (WindowDefinition) opening.getOperator();
    Relation input = close(rows);
    if (input.source() instanceof RowSource.Unread view
        && view.stream().isRelation()
        && !view.finite()) {
      if (view.stream().isAsOf()) {
        throw SqlText.unsupported(
            definition.position(),
            "a window cannot be cut under FOR SYSTEM_TIME AS OF; make it a materialized view");
      }
      input = asEvents(input, view, input.resolve(opening.getOperands().get(0)), definition);
    }
    Traits traits = input.source().traits();
    traits.refuseChanging(definition.position(), "a window");
    RexNode time = input.resolve(opening.getOperands().get(0));
    if (!isTime(input, time)) {
      throw SqlText.unsupported(definition.position(), "a window needs " + timeAdvice(traits));
    }
    input = timedBy(input, time);
    List<RexNode> partition = opening.getOperands().stream().skip(1).map(input::resolve).toList();
    return input.in(new OpenWindow(definition, partition, List.of()));
  }

  /** The rows of a materialized view as points at the time that an expression over them holds. */
  private static Relation asEvents(
      Relation input, RowSource.Unread view, RexNode time, WindowDefinition window) {
    ColumnTime follows =
        TimeColumns.of(input, time)
            .orElseThrow(
                () ->
                    SqlText.unsupported(
                        window.position(), "a window needs " + timeAdvice(view.stream())));
    OperatorInputs inputs = new OperatorInputs();
    int column = inputs.add(time);
    List<RexNode> columns =
        input.columns().stream()
            .map(
                each ->
                    each.equals(time)
                        ? new RexInputRef(column, time.getType())
                        : inputs.carry(List.of(each), expression -> false).get(0))
            .toList();
    RowSource.Planned rows =
        Relation.of(new RowSource.Unread(view.stream().inTime(), view.columns()))
            .where(input.conditions())
            .compute(inputs.columns());
    if (window.shape().in(rows.traits().time().zone(), List.of()) instanceof Window.Fixed days
        && follows.straddlesMidnight(days)) {
      throw SqlText.unsupported(
          window.position(),
          "the days of %s begin in the middle of a row of '%s', whose times go by UTC; cut them from a view of minutes"
              .formatted(days.zone(), view.stream().displayName()));
    }
    OperatorSpec operator =
        new ViewEventsSpec(
            rows.fields(), column, follows, requireNonNull(view.stream().view()).changing());
    return Relation.of(
        new RowSource.Planned(
            rows.feeding(operator),
            rows.fields(),
            Map.of(column, ColumnRole.TIME),
            rows.traits().points(false)),
        columns);
  }

  private static String timeAdvice(StreamSchema view) {
    List<String> names =
        requireNonNull(view.view()).time().columns().keySet().stream()
            .sorted()
            .map(column -> view.columns().get(column).name())
            .toList();
    return names.isEmpty()
        ? "a time, and the materialized view %s has none; let it select its stream's time, a FLOOR of that by which it groups, or a bound of its window"
            .formatted(view.name())
        : "the time of the materialized view %s, which is %s, as in TUMBLE(TABLE %s, DESCRIPTOR(%s), ...)"
            .formatted(view.name(), String.join(" or ", names), view.name(), names.get(0));
  }

  /** Names the columns that are a relation's time. */
  static String timeAdvice(Traits traits) {
    if (traits.closedBy() != null) {
      return "the time of its input, which for the results of a window is window_start or"
          + " window_end";
    }
    return "the stream's time column, which is "
        + (traits.time().field() == null
            ? "rowtime; to use another, declare the stream with TIMESTAMP='column'"
            : "rowtime, or what its source declares as TIMESTAMP ("
                + traits.time().field()
                + ") if that is passed on unchanged");
  }

  /** Plans an open window that no aggregate takes over: each gives its rows when it closes. */
  static Relation close(Relation input) {
    OpenWindow window = input.window();
    if (window == null) {
      return input;
    }
    if (!window.onClock().isEmpty()) {
      return ClockTranslator.filterClosed(input.in(window.withoutClock()), window.onClock());
    }
    List<RexNode> later = window.filtersByBounds() ? window.conditions() : List.of();
    OperatorInputs inputs = new OperatorInputs();
    List<RexNode> carried =
        inputs.carry(Expressions.concat(later, input.columns()), Expressions::isBound);
    Feed feed = feed(input, window, later.isEmpty() ? window.conditions() : List.of(), inputs);
    Relation rows =
        Relation.of(
            results(feed, new WindowRowsSpec(feed.window, feed.events.fields(), feed.visible)));
    List<RexNode> bound = withBounds(carried, rows);
    return rows.where(bound.subList(0, later.size()))
        .select(bound.subList(later.size(), bound.size()));
  }

  /** Computes a window's inputs. The conditions come after the window, but read no bound. */
  static Feed feed(
      Relation input, OpenWindow open, List<RexNode> conditions, OperatorInputs inputs) {
    List<RexNode> values = inputs.columns();
    Window window =
        open.definition()
            .shape()
            .in(
                input.source().traits().time().zone(),
                open.partition().stream().map(inputs::add).toList());
    if (open.definition().cutsInputs()
        && !(window instanceof Window.Fixed)
        && !window.hasConditions()
        && !Expressions.find(Expressions.concat(conditions, values), call -> true).isEmpty()) {
      return new Feed(hiding(input.in(null), conditions, values), window, values.size());
    }
    if (conditions.isEmpty() || window instanceof Window.Fixed) {
      // No event moves such a window's bounds, so a filter may as well come first.
      return new Feed(
          computeEvents(input.in(null).where(conditions), inputs.columns()),
          window,
          WindowSpec.ALL_VISIBLE);
    }
    RexNode passes =
        conditions.size() == 1
            ? conditions.get(0)
            : Expressions.REX.makeCall(SqlStdOperatorTable.AND, conditions);
    List<RexNode> guarded = new ArrayList<>();
    for (RexNode column : inputs.columns()) {
      boolean canFail =
          column instanceof RexCall
              && values.contains(column)
              && !open.partition().contains(column);
      guarded.add(canFail ? Expressions.onlyIf(passes, column) : column);
    }
    guarded.add(passes);
    return new Feed(computeEvents(input.in(null), guarded), window, guarded.size() - 1);
  }

  /** Every event with its values, and then whether it meets the conditions and has no row error. */
  private static RowSource.Planned hiding(
      Relation input, List<RexNode> conditions, List<RexNode> values) {
    OperatorInputs read = new OperatorInputs();
    List<RexNode> all = read.carry(Expressions.concat(conditions, values), expression -> false);
    RowSource.Planned events = computeEvents(input, read.columns());
    List<RexNode> outputs = Util.skip(all, conditions.size());
    CalcSpec calc =
        CalcCompiler.compile(events.fields(), all.subList(0, conditions.size()), outputs);
    ExpressionText text = new ExpressionText(events.fields());
    List<Field> fields = new ArrayList<>();
    outputs.forEach(
        value -> fields.add(new Field(text.of(value), calc.outputs().get(fields.size()))));
    fields.add(new Field("visible", DataType.BOOLEAN));
    return new RowSource.Planned(
        events.feeding(new HidingCalcSpec(calc)), fields, Map.of(), events.traits());
  }

  /** The output of a window's operator, whose last two columns are the bounds. */
  static RowSource.Planned results(Feed feed, WindowSpec operator) {
    int end = operator.outputFields().size() - 1;
    Map<Integer, ColumnRole> roles =
        ColumnRole.groups(
            operator instanceof WindowAggregateSpec aggregate ? aggregate.keys().size() : 0);
    roles.put(end - 1, ColumnRole.WINDOW_START);
    roles.put(end, ColumnRole.WINDOW_END);
    return new RowSource.Planned(
        feed.events.feeding(operator),
        operator.outputFields(),
        roles,
        feed.events.traits().resultsOf(feed.window));
  }

  /** The expressions with each bound read from the results of its window. */
  static List<RexNode> withBounds(List<RexNode> expressions, Relation results) {
    int end = results.columns().size() - 1;
    return Expressions.replace(
        expressions,
        expression ->
            expression instanceof RexCall call && call.getOperator() instanceof WindowBound bound
                ? results.columns().get(bound.isEnd() ? end : end - 1)
                : null);
  }

  /**
   * An end edge must meet the fate of its start edge, so the one field in which they differ is
   * NULL.
   */
  private static RowSource.Planned computeEvents(Relation input, List<RexNode> columns) {
    Function<RexNode, @Nullable RexNode> withoutEnd =
        expression ->
            input.role(expression) == ColumnRole.EDGE_END
                ? Expressions.REX.makeNullLiteral(expression.getType())
                : null;
    return Relation.of(input.source())
        .where(Expressions.replace(input.conditions(), withoutEnd))
        .compute(Expressions.replace(columns, withoutEnd));
  }

  /** For a plan that counts on it, the rows with a check that a time's number is milliseconds. */
  static Relation inMillis(Relation input, RexNode time) {
    RexNode check = Expressions.REX.makeCall(InMillisOperator.INSTANCE, time);
    return SqlTypeUtil.isTimestamp(time.getType())
            || !input.source().traits().time().times().infersUnit()
            || input.conditions().contains(check)
        ? input
        : input.where(List.of(check));
  }

  static boolean isTime(Relation input, RexNode column) {
    Traits traits = input.source().traits();
    return switch (input.role(column)) {
      case TIME -> true;
      case WINDOW_START, WINDOW_END -> traits.closedBy() != null;
      case EARLIER_TIME ->
          SqlTypeUtil.isTimestamp(column.getType())
              || (SqlTypeUtil.isIntType(column.getType()) && traits.time().inMillis());
      default -> false;
    };
  }

  /**
   * The rows as points at the time that one of their time columns holds; with NULL there, at their
   * own.
   */
  static Relation timedBy(Relation input, RexNode time) {
    ColumnRole role = input.role(time);
    if (role == ColumnRole.TIME) {
      return input;
    }
    Times times = input.source().traits().time().times();
    OperatorInputs inputs = new OperatorInputs();
    int column =
        inputs.add(
            role == ColumnRole.EARLIER_TIME
                ? Expressions.REX.makeCall(
                    SqlStdOperatorTable.COALESCE,
                    SqlTypeUtil.isIntType(time.getType()) && times.infersUnit()
                        ? Expressions.REX.makeCall(new ReadTimeOperator(times), time)
                        : Expressions.cast(time, Expressions.ROWTIME.getType()),
                    Expressions.ROWTIME)
                : time);
    int timeColumn = inputs.add(time);
    List<RexNode> columns = inputs.carry(input.columns(), expression -> false);
    RowSource.Planned rows = input.compute(inputs.columns());
    OperatorSpec operator =
        role == ColumnRole.EARLIER_TIME
            ? new BackdateSpec(column, rows.traits().lag())
            : new RetimeSpec(
                column,
                role == ColumnRole.WINDOW_END ? RetimeSpec.Bound.END : RetimeSpec.Bound.START,
                requireNonNull(rows.traits().closedBy()));
    return Relation.of(
        new RowSource.Planned(
            rows.feeding(operator),
            rows.fields(),
            Map.of(timeColumn, ColumnRole.TIME),
            rows.traits().resultsOf(null)),
        columns);
  }
}
