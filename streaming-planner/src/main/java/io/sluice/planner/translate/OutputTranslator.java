package io.sluice.planner.translate;

import com.google.common.math.LongMath;
import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.ranking.Ranking;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.ranking.WindowTopNSpec;
import io.sluice.core.result.DistinctUpdatesSpec;
import io.sluice.core.result.OutputRateSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.analysis.Algebra;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.OutputClause;
import io.sluice.planner.function.OutputOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.SqlText;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Plans Esper's output clause. Its operator comes right after the SELECT's grouping if there is
 * one. HAVING, the select list, DISTINCT, ORDER BY and LIMIT then apply to each output.
 */
final class OutputTranslator {
  private final Algebra query;
  private final OutputClause clause;
  private final ChangeSelectionSpec changes;
  private final boolean snapshot;

  OutputTranslator(Algebra query, ChangeSelectionSpec changes) {
    this.query = query;
    this.changes = changes;
    clause = query.output().orElseThrow();
    snapshot = clause.mode() == OutputRateSpec.Mode.SNAPSHOT;
  }

  RowSource.Planned plan(BiFunction<RelNode, Demand, Relation> inputs) {
    if (query.emitEvery().isPresent()) {
      throw refuse("OUTPUT and EMIT_EVERY both thin out the result; write one of them");
    }
    if (snapshot && changes == ChangeSelectionSpec.RSTREAM) {
      throw refuse("no row leaves an OUTPUT SNAPSHOT, so RSTREAM would give nothing");
    }
    RelNode root = query.root();
    // A projection above the sort leaves out the keys that are not selected.
    RelNode top = root instanceof Project ? root.getInput(0) : root;
    Sort sort = clause.sorted() && top instanceof Sort own ? own : null;
    RelNode select =
        sort == null ? root : SortTranslator.ofEachWindow(sort).orElse(sort.getInput());
    Demand.Place place =
        query.aggregatesOutermost()
            ? Demand.Place.OUTERMOST_SELECT
            : readsSort(select) ? Demand.Place.INSIDE : Demand.Place.TOP;
    Relation result =
        thin(
            WindowTranslator.close(
                inputs.apply(select, new Demand(Translator.all(select), Map.of(), place))));
    RowSource.Planned rows = result.computeResult(result.columns());
    if (query.distinctUpdates()) {
      rows = rows.through(new DistinctUpdatesSpec(rows.fields()));
    }
    if (sort == null) {
      return rows;
    }
    Relation sorted = sorted(rows, sort);
    return sorted.compute(
        root instanceof Project project
            ? Expressions.resolve(project.getProjects(), sorted.columns())
            : sorted.columns());
  }

  /** A subquery's LIMIT would otherwise take itself for the one that counts the reader's rows. */
  private static boolean readsSort(RelNode rel) {
    return rel instanceof Sort
        || ((rel instanceof Project || rel instanceof Filter) && readsSort(rel.getInput(0)));
  }

  private Relation thin(Relation result) {
    if (query.aggregatesOutermost()
        && result.source() instanceof RowSource.Planned rows
        && rows.node() instanceof PlanNode.Step step) {
      if (step.operator() instanceof GroupAggregateSpec grouping) {
        return ofGrouping(result, rows, grouping, step.inputs().get(0));
      }
      if (step.operator() instanceof SlidingAggregateSpec sliding) {
        return ofGrouping(
            result,
            rows,
            sliding.grouping(),
            new PlanNode.Step(
                new DataWindowSpec(sliding.window(), sliding.grouping().input()), step.inputs()));
      }
    }
    return ofRows(result);
  }

  private Relation ofRows(Relation result) {
    Traits traits = result.source().traits();
    if (query.aggregatesOutermost()
        && traits.closedBy() == null
        && !traits.changing()
        && (snapshot || clause.mode() == OutputRateSpec.Mode.ALL)) {
      throw refuse(
          "OUTPUT %s repeats the rows of groups, which a subquery or OVER beside the aggregates would leave out of date; put that in a query around this one"
              .formatted(clause.mode()));
    }
    OperatorInputs inputs = new OperatorInputs();
    // A row leaves a snapshot by its values, which an expression need not give again.
    List<RexNode> columns =
        snapshot
            ? inputs.carry(result.columns(), expression -> false)
            : inputs.addWhole(result.columns(), ImmutableBitSet.range(result.columns().size()));
    List<Integer> keys =
        inputs.addAll(
            Expressions.inputs(result.source().fields()).stream()
                .filter(
                    column ->
                        query.aggregatesOutermost() && result.role(column) == ColumnRole.GROUP)
                .toList());
    RowSource.Planned rows = result.computeResult(inputs.columns());
    requireEventsToShow(rows);
    boolean removals = rows.traits().changing() && needsLeavingEvents();
    if (rows.traits().changing() && !removals) {
      rows = rows.through(ChangeSelectionSpec.ISTREAM);
    }
    return Relation.of(
        output(
            rows,
            new OutputRateSpec.Input(
                rows.fields(),
                keys,
                false,
                removals,
                0,
                OutputRateSpec.NO_CONDITION,
                query.stateTtl().orElse(StateTtl.FOREVER))),
        columns);
  }

  /** Plans the grouping anew, to give the rows that the clause needs. Its columns stay. */
  private Relation ofGrouping(
      Relation result, RowSource.Planned planned, GroupAggregateSpec grouping, PlanNode input) {
    boolean ofGroups = grouping.shape() != GroupAggregateSpec.Shape.PER_EVENT;
    boolean keyed = !grouping.keys().isEmpty();
    RowSource.Planned events =
        new RowSource.Planned(
            input, grouping.input(), Map.of(), planned.traits().points(grouping.inputRemovals()));
    // The values of a group are only those of a period's end if no later event has overtaken it.
    PlanNode ordered =
        grouping.inputRemovals()
                || grouping.usesTime()
                || grouping.calls().isEmpty()
                || events.hasDataWindow()
            ? input
            : events.feeding(new DataWindowSpec(new DataWindow.KeepAll(), grouping.input()));
    GroupAggregateSpec.Shape shape = GroupAggregateSpec.Shape.PER_GROUP;
    boolean removals = changes != ChangeSelectionSpec.ISTREAM && !snapshot;
    if (!ofGroups) {
      requireEventsToShow(events);
      shape = GroupAggregateSpec.Shape.PER_EVENT;
      removals =
          grouping.inputRemovals()
              && (needsLeavingEvents() || (keyed && clause.mode() == OutputRateSpec.Mode.ALL));
    } else if (snapshot && keyed && grouping.inputRemovals()) {
      shape = GroupAggregateSpec.Shape.RELATIONAL;
      removals = true;
    }
    PlanNode node;
    if (ofGroups || !grouping.calls().isEmpty()) {
      node =
          DataWindowTranslator.aggregate(
              ordered,
              new GroupAggregateSpec(
                  grouping.input(),
                  grouping.keys(),
                  grouping.calls(),
                  shape,
                  grouping.inputRemovals(),
                  removals,
                  grouping.ttl(),
                  grouping.timeColumn()));
    } else {
      node =
          grouping.inputRemovals() && !removals
              ? events.feeding(ChangeSelectionSpec.ISTREAM)
              : input;
    }
    RowSource.Planned rows =
        new RowSource.Planned(node, planned.fields(), Map.of(), planned.traits().points(removals));
    // These choose among the rows that pass HAVING; the others test the rows that they have chosen.
    boolean testsFirst =
        !result.conditions().isEmpty()
            && (clause.mode() == OutputRateSpec.Mode.FIRST
                || (clause.mode() == OutputRateSpec.Mode.LAST && !ofGroups));
    if (testsFirst) {
      rows =
          Relation.of(rows)
              .compute(
                  Expressions.concat(
                      Expressions.inputs(rows.fields()),
                      List.of(RexUtil.composeConjunction(Expressions.REX, result.conditions()))));
    }
    RowSource.Planned thinned =
        output(
            rows,
            new OutputRateSpec.Input(
                rows.fields(),
                ofGroups
                    ? IntStream.range(0, grouping.keys().size()).boxed().toList()
                    : grouping.keys(),
                ofGroups,
                removals,
                testsFirst ? 0 : grouping.calls().size(),
                testsFirst ? planned.fields().size() : OutputRateSpec.NO_CONDITION,
                grouping.ttl()));
    return Relation.of(thinned, result.columns())
        .where(testsFirst ? List.of() : result.conditions());
  }

  private boolean needsLeavingEvents() {
    return snapshot || clause.countsEvents() || changes != ChangeSelectionSpec.ISTREAM;
  }

  private void requireEventsToShow(RowSource.Planned events) {
    if (snapshot && !events.traits().changing() && !events.hasDataWindow()) {
      throw refuse(
          "OUTPUT SNAPSHOT gives the rows that a query holds, and this one holds none; add a data"
              + " window such as #unique(key), select only keys and aggregates, or write OUTPUT"
              + " LAST");
    }
  }

  private void requireTime(PlanNode rows) {
    Optional<StreamSchema> untimed =
        rows.drivingScans().map(PlanNode.Scan::stream).filter(StreamSchema::isRelation).findFirst();
    if (untimed.isPresent()) {
      throw refuse(
          "OUTPUT follows a stream's time, which the changes of %s do not have; write GROUP BY with the hint EMIT_EVERY, poll it with a plain SELECT, or join a stream to it with FOR SYSTEM_TIME AS OF"
              .formatted(untimed.get().displayName()));
    }
  }

  private RowSource.Planned output(RowSource.Planned rows, OutputRateSpec.Input input) {
    requireTime(rows.node());
    RowSource.Planned thinned =
        new RowSource.Planned(
            rows.feeding(
                new OutputRateSpec(
                    clause.mode(), clause.amount(), clause.countsEvents(), changes, input)),
            rows.fields(),
            Map.of(),
            rows.traits()
                .resultsOf(null)
                .points(changes == ChangeSelectionSpec.IRSTREAM && input.removals() && !snapshot));
    return changes == ChangeSelectionSpec.RSTREAM ? thinned.through(changes) : thinned;
  }

  private Relation sorted(RowSource.Planned rows, Sort sort) {
    if (rows.traits().changing()) {
      throw refuse(
          "ORDER BY and LIMIT after OUTPUT do not go with IRSTREAM; write ISTREAM or RSTREAM");
    }
    List<RexNode> columns = Expressions.inputs(rows.fields());
    long count = Translator.count(sort.fetch, Long.MAX_VALUE);
    long offset = Translator.count(sort.offset, 0);
    if (count == 0) {
      return RowTranslator.emptied(Relation.of(rows));
    }
    OperatorInputs inputs = new OperatorInputs();
    inputs.addAll(columns);
    // After a window in GROUP BY, the first key is that window's end, and not the user's.
    int implied = SortTranslator.ofEachWindow(sort).isPresent() ? 1 : 0;
    List<SortKey> order =
        inputs.addOrder(columns, Util.skip(sort.getCollation().getFieldCollations(), implied));
    WindowTopNSpec top =
        new WindowTopNSpec(
            rows.fields(),
            new Ranking(
                Ranking.Kind.ROW_NUMBER, List.of(), order, LongMath.saturatedAdd(offset, count)),
            true);
    RexNode afterOffset =
        Expressions.REX.makeCall(
            SqlStdOperatorTable.GREATER_THAN,
            Expressions.input(columns.size(), DataType.BIGINT),
            Expressions.REX.makeBigintLiteral(BigDecimal.valueOf(offset)));
    return Relation.of(
            new RowSource.Planned(rows.feeding(top), top.outputFields(), Map.of(), rows.traits()),
            columns)
        .where(offset == 0 ? List.of() : List.of(afterOffset));
  }

  private SluiceException refuse(String reason) {
    return SqlText.unsupported(clause.position(), reason);
  }

  /** The rows of an inner SELECT with an output clause, which only enter. */
  static Relation inner(
      RelNode select,
      OutputOperator marker,
      long stateTtl,
      Function<Algebra, RowSource.Planned> whole) {
    return Relation.of(
        whole.apply(
            new Algebra(
                select,
                Optional.of(stateTtl),
                Optional.empty(),
                Optional.of(marker.clause()),
                marker.aggregates(),
                marker.distinctUpdates())));
  }
}
