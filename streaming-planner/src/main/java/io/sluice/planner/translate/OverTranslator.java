package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.over.OverCall;
import io.sluice.core.over.OverFrame;
import io.sluice.core.over.OverSpec;
import io.sluice.core.ranking.DeduplicateSpec;
import io.sluice.core.ranking.Ranking;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.ranking.TopNSpec;
import io.sluice.core.ranking.WindowTopNSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.statement.SqlText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Plans the OVER calls that stand in a relation's columns, innermost first. */
final class OverTranslator {
  private final Relation input;
  private final long stateTtl;
  private final OperatorInputs inputs = new OperatorInputs();

  private OverTranslator(Relation input, long stateTtl) {
    this.input = input;
    this.stateTtl = stateTtl;
  }

  static boolean isOver(RexNode expression) {
    return expression instanceof RexCall call && call.getOperator() instanceof OverMarker;
  }

  static boolean anyIn(List<RexNode> expressions) {
    return !Expressions.find(expressions, OverTranslator::isOver).isEmpty();
  }

  static OverMarker operator(RexCall call) {
    return (OverMarker) call.getOperator();
  }

  /** The relation with no OVER left in its columns. The limits are by column. */
  static Relation apply(Relation relation, Map<Integer, Demand.RankLimit> limits, long stateTtl) {
    return inOrder(DataWindowLags.apply(relation, stateTtl), limits, stateTtl);
  }

  /** As {@link #apply}, with each call computed on the relation's own rows. */
  static Relation inOrder(Relation relation, Map<Integer, Demand.RankLimit> limits, long stateTtl) {
    Relation result = relation;
    while (anyIn(result.columns())) {
      result = WindowTranslator.close(result);
      List<RexCall> ready =
          Expressions.find(
              result.columns(),
              expression -> isOver(expression) && !anyIn(((RexCall) expression).getOperands()));
      List<RexNode> order = operator(ready.get(0)).order(ready.get(0).getOperands());
      if (!order.isEmpty()
          && result.role(order.get(0)) == ColumnRole.EARLIER_TIME
          && WindowTranslator.isTime(result, order.get(0))) {
        result = WindowTranslator.timedBy(result, order.get(0));
        continue;
      }
      List<RexCall> others =
          ready.stream()
              .filter(call -> !(operator(call).computation() instanceof OverMarker.Rank))
              .toList();
      for (RexCall call : others) {
        if (operator(call).computation() instanceof OverMarker.Aggregation frame
            && frame.inNumbers()) {
          for (RexNode time : operator(call).order(call.getOperands())) {
            result = WindowTranslator.inMillis(result, time);
          }
        }
      }
      OverTranslator step = new OverTranslator(result, stateTtl);
      if (others.isEmpty()) {
        // A ranking may leave rows out only when no other function still has to see them.
        boolean last =
            Expressions.find(result.columns(), OverTranslator::isOver)
                .equals(List.of(ready.get(0)));
        result = step.rank(ready.get(0), last ? step.limitOf(ready.get(0), limits) : null);
      } else {
        result =
            step.inTimeOrder(
                others.stream()
                    .filter(call -> partition(call).equals(partition(others.get(0))))
                    .toList());
      }
    }
    return result;
  }

  private Demand.@Nullable RankLimit limitOf(RexCall rank, Map<Integer, Demand.RankLimit> limits) {
    Demand.RankLimit limit = limits.get(input.columns().indexOf(rank));
    long uses = input.columns().stream().filter(column -> anyIn(List.of(column))).count();
    return limit == null
        ? null
        : new Demand.RankLimit(Math.max(limit.highest(), 1), limit.read() || uses > 1);
  }

  private Relation inTimeOrder(List<RexCall> calls) {
    List<OverCall> specs = new ArrayList<>();
    List<UnaryOperator<RexNode>> results = new ArrayList<>();
    for (RexCall call : calls) {
      OverMarker over = operator(call);
      traits()
          .refuseChanging(over.position(), over.isBeforeWhere() ? "an analytic function" : "OVER");
      if (!isOrderedByTime(call, false)) {
        throw SqlText.unsupported(
            over.position(),
            "OVER on a stream must be ordered, ascending, by "
                + WindowTranslator.timeAdvice(traits()));
      }
      List<RexNode> arguments = over.arguments(call.getOperands());
      if (over.computation() instanceof OverMarker.Aggregation aggregation) {
        if (aggregation.inNumbers() && !traits().time().inMillis()) {
          throw SqlText.unsupported(
              over.position(),
              "this stream's time does not count milliseconds, so write the RANGE as an INTERVAL");
        }
        PlannedAggregate planned =
            PlannedAggregate.of(
                aggregation.function(),
                arguments,
                aggregation.distinct(),
                over.filter(call.getOperands()),
                inputs);
        specs.add(
            new OverCall.Aggregate(
                planned.call(),
                Objects.requireNonNullElseGet(aggregation.frame(), () -> defaultFrame(call))));
        results.add(planned.result());
      } else {
        specs.add(
            over.computation() instanceof OverMarker.Lag lag
                ? lag(lag, arguments, call.getType())
                : rowNumber());
        results.add(UnaryOperator.identity());
      }
    }
    List<Integer> partition = inputs.addAll(partition(calls.get(0)));
    Map<RexNode, Integer> places = Expressions.placesOf(calls);
    List<RexNode> carried = inputs.carry(input.columns(), places::containsKey);
    RowSource.Planned rows = input.compute(inputs.columns()).eachEventOnce();
    OverSpec operator = new OverSpec(rows.fields(), partition, specs, stateTtl);
    List<RexNode> outputs = Expressions.inputs(operator.outputFields());
    return Relation.of(
        new RowSource.Planned(
            rows.feeding(operator),
            operator.outputFields(),
            rows.roles(),
            rows.traits().points(false)),
        Expressions.replace(
            carried,
            expression -> {
              int call = places.getOrDefault(expression, -1);
              return call < 0
                  ? null
                  : results.get(call).apply(outputs.get(rows.fields().size() + call));
            }));
  }

  private OverFrame defaultFrame(RexCall call) {
    if (!operator(call).directions().isEmpty()) {
      return OverFrame.range(OverFrame.UNBOUNDED);
    }
    if (isWithinWindow(call)) {
      // All the results of a window have one time.
      return OverFrame.range(0);
    }
    throw SqlText.unsupported(
        operator(call).position(),
        "OVER with no ORDER BY needs all rows of a partition, which never ends; order it by the"
            + " time column");
  }

  private OverCall lag(OverMarker.Lag lag, List<RexNode> arguments, RelDataType type) {
    List<Integer> columns =
        arguments.stream().map(argument -> inputs.add(Expressions.cast(argument, type))).toList();
    return new OverCall.Lag(
        columns.get(0),
        lag.offset(),
        columns.size() > 1 ? columns.get(1) : OverCall.Lag.NO_DEFAULT,
        lag.ignoreNulls());
  }

  private static OverCall rowNumber() {
    return new OverCall.Aggregate(
        AggregateOperator.COUNT.call(List.of(), false), OverFrame.rows(OverFrame.UNBOUNDED));
  }

  private Relation rank(RexCall call, Demand.@Nullable RankLimit limit) {
    OverMarker over = operator(call);
    Ranking.Kind function = ((OverMarker.Rank) over.computation()).function();
    boolean withinWindow = isWithinWindow(call);
    boolean numbersEvents =
        function == Ranking.Kind.ROW_NUMBER && !traits().changing() && !withinWindow;
    boolean first = numbersEvents && isOrderedByTime(call, false);
    boolean deduplicates =
        limit != null
            && limit.highest() == 1
            && (first || (numbersEvents && isOrderedByTime(call, true)));
    if (first && !deduplicates) {
      return inTimeOrder(List.of(call));
    }
    if (limit == null && !withinWindow) {
      throw SqlText.unsupported(
          over.position(),
          function
              + " over all of a stream has no bound; keep the top rows with an outer WHERE rank <="
              + " n, or partition by window_start, window_end");
    }
    List<Integer> partition = inputs.addAll(partition(call));
    List<SortKey> order = new ArrayList<>();
    for (RexNode key : deduplicates ? List.<RexNode>of() : over.order(call.getOperands())) {
      OverMarker.Direction direction = over.directions().get(order.size());
      order.add(new SortKey(inputs.add(key), direction.descending(), direction.nullsFirst()));
    }
    List<RexNode> carried = inputs.carry(input.columns(), call::equals);
    RowSource.Planned rows = input.compute(inputs.columns()).eachEventOnce();
    Ranking ranking =
        new Ranking(function, partition, order, limit == null ? Long.MAX_VALUE : limit.highest());
    RowSource.Planned ranked;
    if (deduplicates) {
      ranked =
          passing(
              rows,
              new DeduplicateSpec(rows.fields(), partition, !first, stateTtl),
              rows.fields(),
              !first);
    } else if (withinWindow) {
      WindowTopNSpec top = new WindowTopNSpec(rows.fields(), ranking);
      ranked = passing(rows, top, top.outputFields(), false);
    } else {
      TopNSpec top =
          new TopNSpec(
              rows.fields(),
              ranking,
              requireNonNull(limit).read(),
              traits().changing(),
              rows.ttl(stateTtl));
      ranked = passing(rows, top, top.outputFields(), true);
    }
    // Where the operator gives no rank, 1 is right or only has to pass the filter that set the
    // limit.
    RexNode rank =
        ranked.fields().size() > rows.fields().size()
            ? Expressions.input(rows.fields().size(), DataType.BIGINT)
            : Expressions.REX.makeBigintLiteral(BigDecimal.ONE);
    return Relation.of(
        ranked, Expressions.replace(carried, expression -> expression.equals(call) ? rank : null));
  }

  private static RowSource.Planned passing(
      RowSource.Planned rows, OperatorSpec operator, List<Field> fields, boolean changing) {
    return new RowSource.Planned(
        rows.feeding(operator),
        fields,
        changing ? Map.of() : rows.roles(),
        rows.traits().points(changing));
  }

  /** With no ORDER BY, a stream's own order is meant. */
  private boolean isOrderedByTime(RexCall call, boolean descending) {
    OverMarker over = operator(call);
    if (over.directions().isEmpty()) {
      return !descending;
    }
    ColumnRole role = input.role(over.order(call.getOperands()).get(0));
    return over.directions().size() == 1
        && over.directions().get(0).descending() == descending
        && (role == ColumnRole.TIME || traits().identifiesWindow(role));
  }

  private boolean isWithinWindow(RexCall call) {
    return partition(call).stream().map(input::role).anyMatch(traits()::identifiesWindow);
  }

  private Traits traits() {
    return input.source().traits();
  }

  private static List<RexNode> partition(RexCall call) {
    return operator(call).partition(call.getOperands());
  }
}
