package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.convert.Casts;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.window.Fill;
import io.sluice.core.window.SeriesAggregate;
import io.sluice.core.window.SeriesFunction;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowSeriesSpec;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.finite.SortRows;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.plan.Corrections;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Plans a grouping in fixed windows that has a FILL or a {@link SeriesFunction}. */
final class SeriesTranslator {
  private final Aggregate aggregate;
  private final Relation input;
  private final AggregateOperator first;
  private final List<AggregateCall> calls = new ArrayList<>();
  private Fill fill = Fill.NONE;
  private @Nullable RexNode constant;

  private SeriesTranslator(Aggregate aggregate, Relation input) {
    this.aggregate = aggregate;
    this.input = input;
    first = spanning(aggregate).orElseThrow();
    if (aggregate.getGroupType() != Aggregate.Group.SIMPLE) {
      throw first.needsWindows();
    }
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (!(call.getAggregation() instanceof AggregateOperator function)) {
        throw first.needsWindows();
      }
      if (function.fill() == Fill.NONE) {
        calls.add(call);
      } else {
        fill = function.fill();
        constant = call.getArgList().isEmpty() ? null : argument(call);
      }
    }
  }

  static boolean isNeeded(Aggregate aggregate) {
    return spanning(aggregate).isPresent();
  }

  static Relation continuous(Aggregate aggregate, Relation input, long stateTtl) {
    return new SeriesTranslator(aggregate, input).plan(stateTtl, false);
  }

  static Relation finite(Aggregate aggregate, Relation input) {
    return new SeriesTranslator(aggregate, input).plan(StateTtl.FOREVER, true);
  }

  private static Optional<AggregateOperator> spanning(Aggregate aggregate) {
    return aggregate.getAggCallList().stream()
        .map(AggregateCall::getAggregation)
        .filter(AggregateOperator.class::isInstance)
        .map(AggregateOperator.class::cast)
        .filter(AggregateOperator::spansWindows)
        .findFirst();
  }

  private Relation plan(long ttl, boolean finite) {
    OpenWindow open = input.window();
    if (open == null) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          first.needsWindows().getMessage()
              + ". No join, subquery or column of an outer query may come between the window and"
              + " the GROUP BY; put it in the window's input, as in TUMBLE((SELECT ...), ...)");
    }
    if (!(open.shape() instanceof Window.Fixed)) {
      throw first.needsWindows();
    }
    List<RexNode> onBounds =
        open.withoutClock().conditions().stream()
            .filter(SeriesTranslator::readsOnlyBounds)
            .toList();
    List<RexNode> onEvents = new ArrayList<>(open.withoutClock().conditions());
    onEvents.removeAll(onBounds);
    Relation grouped =
        AggregateTranslator.insideWindow(
                aggregate,
                input.in(new OpenWindow(open.definition(), open.partition(), onEvents)),
                inputs -> windowCalls(open, !finite && mayBeLate(), inputs))
            .orElseThrow(first::needsWindows);
    Relation results = finite ? FiniteAggregates.asGrouping(grouped) : grouped;
    List<RexNode> all = Expressions.inputs(results.source().fields());
    List<RexNode> bounds = Util.last(all, 2);
    List<RexNode> groups = results.columns().subList(0, aggregate.getGroupCount());
    List<RexNode> keys = groups.stream().filter(key -> !bounds.contains(key)).distinct().toList();
    RowSource.Planned rows =
        results
            .where(WindowTranslator.withBounds(onBounds, Relation.of(results.source())))
            .compute(
                Stream.of(keys, Util.skip(results.columns(), groups.size()), bounds)
                    .flatMap(List::stream)
                    .toList());
    WindowSeriesSpec operator =
        new WindowSeriesSpec(
            (Window.Fixed) requireNonNull(rows.traits().closedBy()),
            rows.fields(),
            keys.size(),
            values(rows.fields(), keys.size()),
            fill,
            ttl,
            finite
                ? new FillRange(input)
                    .endOf(Expressions.concat(input.conditions(), open.withoutClock().conditions()))
                : Long.MAX_VALUE);
    int end = operator.outputFields().size() - 1;
    Map<Integer, ColumnRole> roles = ColumnRole.groups(keys.size());
    roles.put(end - 1, ColumnRole.WINDOW_START);
    roles.put(end, ColumnRole.WINDOW_END);
    RowSource.Planned filled =
        new RowSource.Planned(
            rows.feeding(operator), operator.outputFields(), roles, rows.traits());
    Relation series =
        Relation.of(
            fill == Fill.LINEAR
                ? FiniteNodes.through(
                    filled, new SortRows(filled.fields(), List.of(), Long.MAX_VALUE))
                : filled);
    List<RexNode> columns = new ArrayList<>();
    for (RexNode group : groups) {
      int bound = bounds.indexOf(group);
      columns.add(series.columns().get(bound < 0 ? keys.indexOf(group) : end - 1 + bound));
    }
    Iterator<RexNode> values = Util.skip(series.columns(), keys.size()).iterator();
    for (AggregateCall call : aggregate.getAggCallList()) {
      columns.add(
          function(call).fill() == Fill.NONE ? values.next() : Expressions.REX.makeLiteral(true));
    }
    return ClockTranslator.filter(
        series.where(WindowTranslator.withBounds(onBounds, series)).select(columns),
        WindowTranslator.withBounds(open.onClock(), series));
  }

  private static boolean readsOnlyBounds(RexNode condition) {
    List<RexNode> one = List.of(condition);
    return !Expressions.find(one, Expressions::isBound).isEmpty()
        && Expressions.inputsOf(one).isEmpty()
        && Expressions.find(one, Expressions.ROWTIME::equals).isEmpty();
  }

  /** A stream on processing time has no late events. */
  private boolean mayBeLate() {
    return !(input.source() instanceof RowSource.Unread unread)
        || Corrections.hasLateEvents(unread.stream());
  }

  private List<PlannedAggregate> windowCalls(OpenWindow open, boolean late, OperatorInputs inputs) {
    Window.Fixed window =
        (Window.Fixed)
            open.definition().shape().in(input.source().traits().time().zone(), List.of());
    List<PlannedAggregate> planned = new ArrayList<>();
    for (AggregateCall call : calls) {
      SeriesFunction series = function(call).series();
      if (series == null) {
        planned.add(PlannedAggregate.of(call, input, inputs));
        continue;
      }
      refuseMissingValues(call, open);
      RexNode value = Expressions.cast(Expressions.number(argument(call)), call.getType());
      if (call.hasFilter()) {
        value = Expressions.onlyIf(input.columns().get(call.filterArg), value);
      }
      planned.add(
          new PlannedAggregate(
              AggregateOperator.of(new SeriesAggregate(series, window, late))
                  .call(List.of(inputs.add(value), inputs.add(Expressions.ROWTIME)), false),
              UnaryOperator.identity()));
    }
    return planned;
  }

  private void refuseMissingValues(AggregateCall call, OpenWindow open) {
    String problem = null;
    if (call.isDistinct()) {
      problem = "takes no DISTINCT, as it needs every value";
    } else if (input.source().traits().lifetimes()) {
      problem = "needs point events, each of whose values holds until the next";
    } else if (open.shape() instanceof Window.Hop hop && hop.slide() > hop.size()) {
      problem = "needs the values between the windows; make the slide no longer than the size";
    }
    if (problem != null) {
      throw SqlText.unsupported(
          open.definition().position(), function(call).getName() + " " + problem);
    }
  }

  private List<WindowSeriesSpec.Value> values(List<Field> fields, int keyCount) {
    List<WindowSeriesSpec.Value> values = new ArrayList<>();
    int column = keyCount;
    for (AggregateCall call : calls) {
      SeriesFunction function = function(call).series();
      Field field = fields.get(column);
      if (function != null) {
        field =
            new Field(
                field.name().replaceFirst(", [^,]*$", ")"),
                SluiceTypeFactory.toSluice(call.getType()));
      }
      if (fill == Fill.LINEAR && !DynamicValues.mayBeNumber(field.type())) {
        throw new SluiceException(
            ErrorCode.INVALID_QUERY,
            "FILL(LINEAR) needs numbers, but %s is %s".formatted(field.name(), field.type()));
      }
      values.add(new WindowSeriesSpec.Value(field, column++, function, constant(field)));
    }
    return values;
  }

  private @Nullable Object constant(Field field) {
    if (constant == null) {
      return null;
    }
    RexNode pinned = Placeholders.pin(constant);
    if (!ConstantEvaluator.isConstant(pinned)) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, "FILL takes NULL, PREVIOUS, LINEAR or a constant");
    }
    Constant given = ConstantEvaluator.evaluate(pinned);
    Object value = Casts.tryCast(given.value(), given.type(), field.type());
    boolean changed =
        DynamicValues.mayBeNumber(given.type())
            && given.value() instanceof Number before
            && !(DynamicValues.mayBeNumber(field.type())
                && value instanceof Number after
                && before.doubleValue() == after.doubleValue());
    if (given.value() != null && (value == null || changed)) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "FILL(%s) does not fit %s, which is %s; write FILL(NULL), and COALESCE around each aggregate"
              .formatted(given.value(), field.name(), field.type()));
    }
    return value;
  }

  private RexNode argument(AggregateCall call) {
    return input.columns().get(call.getArgList().get(0));
  }

  private static AggregateOperator function(AggregateCall call) {
    return (AggregateOperator) call.getAggregation();
  }
}
