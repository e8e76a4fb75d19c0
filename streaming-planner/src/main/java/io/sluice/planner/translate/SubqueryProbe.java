package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.join.Join;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.lookup.PartnerSummary;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.lookup.UnidirectionalJoinSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.Field;
import io.sluice.core.union.UnionSpec;
import io.sluice.planner.codegen.CalcCompiler;
import io.sluice.planner.codegen.ExpressionText;
import io.sluice.planner.function.ConstantOperator;
import io.sluice.planner.function.DataWindowMarker;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Plans the aggregates that each outer row needs of a subquery's rows.
 *
 * @param arguments those of the calls, numbered as the expressions of {@code inner} are
 * @param enough see {@link PartnerSummary#enough}
 */
record SubqueryProbe(
    CorrelatedRows inner, List<RexNode> arguments, List<AggregateCall> calls, int enough) {
  private static final AggregateCall COUNT = AggregateCall.of(AggregateKind.COUNT);

  /**
   * The outer rows with one more column for each call.
   *
   * @param firstOperand the first of the columns that hold the operands of the subquery's call
   * @param takesAllEvents whether a stream needs no data window
   */
  Relation appendTo(Relation outer, int firstOperand, boolean takesAllEvents) {
    int operandCount = inner.operands().size();
    ImmutableBitSet read =
        Expressions.inputsOf(Expressions.concat(inner.correlations(), arguments));
    Relation rows = WindowTranslator.close(inner.commonRows(Expressions.after(read, operandCount)));
    boolean isGrouped = canGroup(rows);
    if (takesAllEvents
        && isGrouped
        && UnidirectionalJoins.isUnwindowed(rows)
        && !rows.source().traits().changing()) {
      rows = inOrderOfTime(rows, Expressions.after(read, operandCount));
    }
    UnidirectionalJoins.refuseUnwindowed(rows, "A subquery");

    OperatorInputs carried = new OperatorInputs();
    List<RexNode> columns = carried.carry(outer.columns(), Expressions::isBound);
    OpenWindow window = TemporalJoinTranslator.carry(outer.window(), carried);
    List<RexNode> operands = outer.columns().subList(firstOperand, firstOperand + operandCount);
    Relation events = outer.in(null).select(Expressions.concat(operands, carried.columns()));
    Relation answered = isGrouped ? joinGroups(events, rows) : summarize(events, rows);

    List<RexNode> leaves = answered.columns().subList(operandCount, events.columns().size());
    return Relation.of(
            answered.source(),
            Expressions.concat(
                Expressions.resolve(columns, leaves),
                Util.skip(answered.columns(), events.columns().size())))
        .in(
            window == null
                ? null
                : new OpenWindow(
                    window.definition(),
                    Expressions.resolve(window.partition(), leaves),
                    Expressions.resolve(window.conditions(), leaves)));
  }

  /**
   * Whether the aggregates of each key are kept up to date, so that an outer row reads only them.
   * Where a few rows are enough, that would only cost time, except that a table's rows of one key
   * would have to fit in the heap.
   */
  private boolean canGroup(Relation rows) {
    return inner.isKeyed()
        && !inner.readsOuterRow(arguments)
        && !LookupTranslator.isTable(rows)
        && (UnidirectionalJoins.isUnwindowed(rows)
            || !TemporalJoinTranslator.hasEvents(rows)
            || isInOrder(((RowSource.Planned) rows.source()).node()))
        && (enough == PartnerSummary.ALL_PARTNERS
            || (arguments.isEmpty() && !TemporalJoinTranslator.hasEvents(rows)));
  }

  /** A grouping takes rows as they come, and one arm of a union may be far ahead of another. */
  private static boolean isInOrder(PlanNode node) {
    return !(node instanceof PlanNode.Step step)
        || step.operator().usesTime()
        || (!(step.operator() instanceof UnionSpec)
            && step.drivingInputs().stream().allMatch(SubqueryProbe::isInOrder));
  }

  private static Relation inOrderOfTime(Relation rows, ImmutableBitSet needed) {
    SqlOperator keepAll =
        new DataWindowMarker(-1, unused -> new DataWindow.KeepAll(), SqlParserPos.ZERO);
    return DataWindowTranslator.apply(
        rows.select(Expressions.onlyNeeded(rows.columns(), needed)),
        (RexCall) Expressions.REX.makeCall(keepAll));
  }

  /**
   * A leaving row is known only by its values, so an aggregate that goes by order needs them all.
   */
  private List<RexNode> identity(Relation rows) {
    return rows.source().traits().changing()
            && enough == PartnerSummary.ALL_PARTNERS
            && calls.stream().anyMatch(AggregateCall::dependsOnOrder)
        ? Expressions.inputs(rows.source().fields())
        : List.of();
  }

  private Relation joinGroups(Relation events, Relation rows) {
    int width = events.columns().size();
    OperatorInputs inputs = new OperatorInputs();
    List<Integer> keys = new ArrayList<>();
    List<RexNode> conditions = new ArrayList<>(inner.correlations());
    for (JoinPredicates.Equality equality : inner.equalitiesAmong(inner.correlations())) {
      JoinKeys sides = JoinKeys.ofFinite(equality.left(), rows.resolve(equality.right()));
      int key = inputs.add(sides.right());
      if (key == keys.size()) {
        keys.add(key);
      }
      conditions.set(
          conditions.indexOf(equality.whole()),
          Expressions.REX.makeCall(
              SqlStdOperatorTable.EQUALS,
              sides.left(),
              Expressions.input(width + key, SluiceTypeFactory.toSluice(sides.right().getType()))));
    }
    List<RexNode> values =
        Expressions.resolve(RexUtil.shift(arguments, -inner.operands().size()), rows.columns());
    List<AggregateCall> kept = new ArrayList<>();
    for (AggregateCall call : calls) {
      List<Integer> columns = call.arguments().stream().map(values::get).map(inputs::add).toList();
      kept.add(new AggregateCall(call.kind(), columns, call.distinct(), call.user()));
    }
    inputs.addAll(identity(rows));
    RowSource.Planned members = rows.compute(inputs.columns());
    List<@Nullable Object> ofNone = PartnerSummary.ofNoRows(kept, members.fields());
    if (!kept.contains(COUNT) && ofNone.stream().anyMatch(Objects::nonNull)) {
      kept.add(COUNT);
    }
    GroupAggregateSpec grouping =
        new GroupAggregateSpec(
            members.fields(),
            keys,
            kept,
            GroupAggregateSpec.Shape.RELATIONAL,
            members.traits().changing(),
            true,
            StateTtl.FOREVER);
    Relation groups =
        Relation.of(
            new RowSource.Planned(
                DataWindowTranslator.aggregate(members.node(), grouping),
                grouping.outputFields(),
                Map.of(),
                members.traits().resultsOf(null).points(true)));
    int firstResult = width + keys.size();
    Relation pairs =
        TemporalJoinTranslator.read(
            events,
            groups,
            false,
            true,
            new JoinPredicates(conditions, width, Join.Type.LEFT, condition -> true),
            carriedBy(events).union(ImmutableBitSet.range(firstResult, firstResult + kept.size())));
    List<RexNode> results = Util.skip(pairs.columns(), firstResult);
    List<RexNode> columns = new ArrayList<>(pairs.columns().subList(0, width));
    for (int call = 0; call < calls.size(); call++) {
      Object none = ofNone.get(call);
      columns.add(
          none == null
              ? results.get(call)
              : orElse(results.get(kept.indexOf(COUNT)), results.get(call), none));
    }
    return pairs.select(columns);
  }

  /** The result of a group, or the given value if the count says that there is no group. */
  private static RexNode orElse(RexNode count, RexNode result, Object value) {
    RexBuilder rex = Expressions.REX;
    Constant constant = new Constant(SluiceTypeFactory.toSluice(result.getType()), value);
    RexNode otherwise =
        value instanceof Long whole
            ? rex.makeExactLiteral(BigDecimal.valueOf(whole), result.getType())
            : rex.makeCall(new ConstantOperator(value + " as " + constant.type(), constant));
    return rex.makeCall(
        result.getType(),
        SqlStdOperatorTable.CASE,
        List.of(rex.makeCall(SqlStdOperatorTable.IS_NULL, count), otherwise, result));
  }

  private Relation summarize(Relation events, Relation table) {
    int width = events.columns().size();
    Relation rows = table.select(Expressions.concat(table.columns(), identity(table)));
    List<RexNode> values = inPairs(arguments, width);
    JoinPredicates predicates =
        new JoinPredicates(
            inPairs(inner.correlations(), width), width, Join.Type.LEFT, condition -> true);
    ImmutableBitSet needed =
        carriedBy(events)
            .union(Expressions.inputsOf(values))
            .union(
                ImmutableBitSet.range(
                    width + table.columns().size(), width + rows.columns().size()));
    Relation pairs =
        LookupTranslator.isTable(rows)
            ? LookupTranslator.join(events, rows, Join.Type.INNER, predicates, needed)
            : TemporalJoinTranslator.read(events, rows, false, false, predicates, needed);

    RowSource.Planned joined = (RowSource.Planned) pairs.source();
    PlanNode.Step step = (PlanNode.Step) joined.node();
    List<RexNode> computed = Expressions.resolve(values, pairs.columns());
    CalcSpec calc = CalcCompiler.compile(joined.fields(), List.of(), computed);
    ExpressionText text = new ExpressionText(joined.fields());
    List<Field> given =
        computed.stream()
            .map(value -> new Field(text.of(value), SluiceTypeFactory.toSluice(value.getType())))
            .toList();
    Join join = joinOf(step.operator());
    PartnerSummary summary =
        new PartnerSummary(
            calc, given, calls, enough, !inner.readsOuterRow(arguments) && readsOnlyTable(join));
    List<Field> fields = Stream.concat(join.left().stream(), summary.fields().stream()).toList();
    return Relation.of(
        new RowSource.Planned(
            new PlanNode.Step(giving(step.operator(), summary), step.inputs()),
            fields,
            joined.roles(),
            joined.traits()),
        Expressions.concat(
            pairs.columns().subList(0, width),
            Util.skip(Expressions.inputs(fields), join.left().size())));
  }

  /** Whether the join's condition gives one answer for all rows with a key. */
  private boolean readsOnlyTable(Join join) {
    return join.condition() == null || inner.correlations().isEmpty();
  }

  private ImmutableBitSet carriedBy(Relation events) {
    return ImmutableBitSet.range(inner.operands().size(), events.columns().size());
  }

  private List<RexNode> inPairs(List<RexNode> expressions, int leftWidth) {
    int operandCount = inner.operands().size();
    return expressions.stream()
        .map(each -> RexUtil.shift(each, operandCount, leftWidth - operandCount))
        .toList();
  }

  private static Join joinOf(OperatorSpec spec) {
    if (spec instanceof UnidirectionalJoinSpec timed) {
      return timed.probe().join();
    }
    return spec instanceof LookupSpec lookup ? lookup.join() : ((TemporalJoinSpec) spec).join();
  }

  private static OperatorSpec giving(OperatorSpec spec, PartnerSummary summary) {
    if (spec instanceof UnidirectionalJoinSpec timed) {
      return new UnidirectionalJoinSpec(timed.probe().giving(summary), timed.order());
    }
    return spec instanceof LookupSpec lookup
        ? lookup.giving(summary)
        : ((TemporalJoinSpec) spec).giving(summary);
  }
}
