package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.join.Join;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.temporal.TemporalFilterSpec;
import io.sluice.core.window.Window;
import io.sluice.planner.analysis.StreamTable;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.function.JoinTimeOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.ChangesAsRowsSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Plans the join of events with a table as it is when each arrives. The table is made of stored
 * tables, and of views under FOR SYSTEM_TIME AS OF.
 */
final class TemporalJoinTranslator {
  private final boolean tableFirst;
  private final boolean outer;
  private final JoinPredicates predicates;
  private final ImmutableBitSet needed;

  private TemporalJoinTranslator(
      boolean tableFirst, boolean outer, JoinPredicates predicates, ImmutableBitSet needed) {
    this.tableFirst = tableFirst;
    this.outer = outer;
    this.predicates = predicates;
    this.needed = needed;
  }

  /**
   * Nothing if it is another kind of join. The sides' windows may be open. The columns are the left
   * side's and then the right side's, whichever is the table.
   */
  static Optional<Relation> join(
      Relation left,
      Relation right,
      Join.Type type,
      JoinPredicates predicates,
      ImmutableBitSet needed) {
    boolean tableFirst = isTable(left);
    if (!isTable(tableFirst ? left : right)
        || !hasEvents(tableFirst ? right : left)
        || (tableFirst ? type.padsLeftRows() : type.padsRightRows())) {
      return Optional.empty();
    }
    return Optional.of(read(left, right, tableFirst, type != Join.Type.INNER, predicates, needed));
  }

  /**
   * The join of events with any rows that they are to read: tables, views, or what data windows
   * hold. An outer one keeps the events.
   */
  static Relation read(
      Relation left,
      Relation right,
      boolean tableFirst,
      boolean outer,
      JoinPredicates predicates,
      ImmutableBitSet needed) {
    TemporalJoinTranslator translator =
        new TemporalJoinTranslator(tableFirst, outer, predicates, needed);
    return tableFirst ? translator.join(right, left) : translator.join(left, right);
  }

  /** Whether the names in a join's sides, which are yet to be planned, make it such a join. */
  static boolean isExpected(LogicalJoin join) {
    JoinRelType type = join.getJoinType();
    return (!type.generatesNullsOnLeft() && pairsEventsWithTable(join.getLeft(), join.getRight()))
        || (!type.generatesNullsOnRight() && pairsEventsWithTable(join.getRight(), join.getLeft()));
  }

  private static boolean pairsEventsWithTable(RelNode events, RelNode table) {
    return named(table).findAny().isPresent()
        && named(table).allMatch(TemporalJoinTranslator::isTable)
        && named(events).anyMatch(stream -> stream.kind() == StreamSchema.Kind.STREAM);
  }

  static Stream<StreamSchema> named(RelNode rel) {
    return rel instanceof TableScan scan
        ? Stream.of(scan.getTable().unwrapOrThrow(StreamTable.class).stream())
        : rel.getInputs().stream().flatMap(TemporalJoinTranslator::named);
  }

  static boolean isTable(Relation rows) {
    if (rows.source() instanceof RowSource.Planned planned) {
      List<PlanNode.Scan> scans = planned.node().scans();
      return !scans.isEmpty()
          && scans.stream().allMatch(scan -> isTable(scan.stream()))
          && !hasEvents(rows);
    }
    return isTable(((RowSource.Unread) rows.source()).stream());
  }

  /** The call of a {@link JoinTimeOperator} among a join's own conditions. */
  static Optional<RexCall> timeAmong(List<RexNode> conditions) {
    return conditions.stream()
        .filter(
            each -> each instanceof RexCall call && call.getOperator() instanceof JoinTimeOperator)
        .map(RexCall.class::cast)
        .findFirst();
  }

  /** Rows that change have no column that is known to hold their time, so any will do. */
  static void checkTime(RexCall time, Relation left) {
    RexNode column = left.resolve(time.getOperands().get(0));
    if (!left.source().traits().changing()
        && !readsBounds(column)
        && TimeColumns.of(left, column).isEmpty()
        && Set.of(ColumnRole.NONE, ColumnRole.GROUP, ColumnRole.EDGE_END)
            .contains(left.role(column))) {
      throw ((JoinTimeOperator) time.getOperator()).refusal();
    }
  }

  /** Throws if FOR SYSTEM_TIME AS OF follows a name that no temporal join has taken. */
  static void refuseUnjoined(PlanNode root) {
    root.drivingScans()
        .map(PlanNode.Scan::stream)
        .filter(StreamSchema::isAsOf)
        .findFirst()
        .ifPresent(
            table -> {
              throw new SluiceException(
                  ErrorCode.UNSUPPORTED_QUERY,
                  "FOR SYSTEM_TIME AS OF shows %1$s to the events of a stream, so it needs an inner join with those, or an outer join that keeps only those: FROM stream LEFT JOIN %1$s FOR SYSTEM_TIME AS OF stream.rowtime"
                      .formatted(table.name()));
            });
  }

  private static boolean isTable(StreamSchema stream) {
    return stream.isRelation() && (stream.isAsOf() || stream.storedTable().isPresent());
  }

  /** The changes that an inner IRSTREAM gives are events too. */
  static boolean hasEvents(Relation rows) {
    if (rows.source() instanceof RowSource.Planned planned) {
      return planned
          .node()
          .drivingNodes()
          .anyMatch(
              node ->
                  node instanceof PlanNode.Scan scan
                      ? !scan.stream().isRelation()
                      : node instanceof PlanNode.Step step
                          && step.operator() instanceof ChangesAsRowsSpec);
    }
    return ((RowSource.Unread) rows.source()).stream().kind() == StreamSchema.Kind.STREAM;
  }

  private Relation join(Relation side, Relation table) {
    Relation stream = beforeWindow(side, table);
    OperatorInputs streamInputs = new OperatorInputs();
    OperatorInputs tableInputs = new OperatorInputs();
    List<Integer> streamKeys = new ArrayList<>();
    List<Integer> tableKeys = new ArrayList<>();
    List<RexNode> rest = new ArrayList<>(predicates.onPairs());
    for (JoinPredicates.Equality equality : predicates.equalities()) {
      RexNode value = stream.resolve(tableFirst ? equality.right() : equality.left());
      RexNode column = table.resolve(tableFirst ? equality.left() : equality.right());
      JoinKeys keys = JoinKeys.ofFinite(value, column);
      if (!readsBounds(value)
          && Expressions.find(List.of(column), RowTranslator::isUnrepeatable).isEmpty()
          && tableInputs.add(keys.right()) == tableKeys.size()) {
        tableKeys.add(tableKeys.size());
        streamKeys.add(streamInputs.add(keys.left()));
        rest.remove(equality.whole());
      }
    }
    ImmutableBitSet used = needed.union(Expressions.inputsOf(rest));
    ImmutableBitSet second =
        Expressions.after(used, (tableFirst ? table : stream).columns().size());
    List<RexNode> streamColumns = add(stream, tableFirst ? second : used, streamInputs);
    OpenWindow window = carry(stream.window(), streamInputs);
    List<RexNode> tableColumns = tableInputs.addWhole(table.columns(), tableFirst ? used : second);
    // An event with no partner still moves the bounds of such a window, and is left out after it.
    boolean pads = window != null && !(window.shape() instanceof Window.Fixed);
    // Storage needs a column to count the rows by.
    int marker =
        (pads && !outer) || tableInputs.columns().isEmpty() ? tableInputs.add(Expressions.ONE) : -1;
    RowSource.Planned events = stream.in(null).compute(streamInputs.columns());
    RowSource.Planned changes = table.compute(tableInputs.columns());
    List<RexNode> partners = RexUtil.shift(tableColumns, events.fields().size());
    List<RexNode> columns =
        tableFirst
            ? Expressions.concat(partners, streamColumns)
            : Expressions.concat(streamColumns, partners);
    Map<Boolean, List<RexNode>> onBounds =
        Expressions.resolve(rest, columns).stream()
            .collect(Collectors.partitioningBy(TemporalJoinTranslator::readsBounds));
    Join join =
        new Join(
            outer || pads ? Join.Type.LEFT : Join.Type.INNER,
            events.fields(),
            changes.fields(),
            streamKeys,
            tableKeys,
            JoinTranslator.condition(
                requireNonNull(onBounds.get(false)), events.fields(), changes.fields()));
    TemporalJoinSpec spec = new TemporalJoinSpec(join, pinningOf(events.traits()));
    PlanNode node =
        hasEvents(table) || changes.node().scans().isEmpty()
            ? UnidirectionalJoins.step(spec, events.node(), changes.node())
            : new PlanNode.Step(spec, List.of(events.node(), asOf(changes.node())));
    Relation pairs =
        Relation.of(
                new RowSource.Planned(node, join.outputFields(), events.roles(), events.traits()),
                columns)
            .in(window);
    if (pads && !outer) {
      RexNode found = Expressions.inputs(join.outputFields()).get(events.fields().size() + marker);
      pairs =
          pairs.where(List.of(Expressions.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, found)));
    }
    return pairs.where(requireNonNull(onBounds.get(true)));
  }

  /**
   * A window stays open, so that its events meet the table when they arrive, unless it would count
   * an event's several partners as several events.
   */
  private Relation beforeWindow(Relation stream, Relation table) {
    OpenWindow window = stream.window();
    if (window == null) {
      return stream;
    }
    List<RexNode> columns =
        tableFirst
            ? Expressions.concat(table.columns(), stream.columns())
            : Expressions.concat(stream.columns(), table.columns());
    boolean isFixed = window.shape() instanceof Window.Fixed;
    if (!(isFixed
            || window.shape() instanceof Window.Session
            || window.shape() instanceof Window.Snapshot)
        || (outer
            && Expressions.resolve(predicates.onPairs(), columns).stream()
                .anyMatch(TemporalJoinTranslator::readsBounds))) {
      return WindowTranslator.close(stream);
    }
    return !isFixed || window.filtersByBounds()
        ? stream
        : stream
            .in(null)
            .where(window.conditions())
            .in(new OpenWindow(window.definition(), window.partition(), List.of()));
  }

  /** Adds what the stream's used columns need, and returns all as they are read afterwards. */
  private static List<RexNode> add(Relation stream, ImmutableBitSet used, OperatorInputs inputs) {
    if (stream.window() != null) {
      return inputs.carry(Expressions.onlyNeeded(stream.columns(), used), Expressions::isBound);
    }
    List<RexNode> columns = inputs.addWhole(stream.columns(), used);
    if (stream.source().traits().changing()) {
      // A row that leaves is known by its values, so it needs those that tell it from the others.
      inputs.addAll(Expressions.inputs(stream.source().fields()));
    }
    return columns;
  }

  static @Nullable OpenWindow carry(@Nullable OpenWindow window, OperatorInputs inputs) {
    return window == null
        ? null
        : new OpenWindow(
            window.definition(),
            inputs.carry(window.partition(), Expressions::isBound),
            inputs.carry(window.conditions(), Expressions::isBound));
  }

  static boolean readsBounds(RexNode expression) {
    return !Expressions.find(List.of(expression), Expressions::isBound).isEmpty();
  }

  private static TemporalJoinSpec.Pinning pinningOf(Traits events) {
    if (events.changing()) {
      return TemporalJoinSpec.Pinning.REMOVALS;
    }
    return events.lifetimes() ? TemporalJoinSpec.Pinning.EDGES : TemporalJoinSpec.Pinning.NONE;
  }

  /** The table's plan with its scans marked. Its rows must follow from their changes alone. */
  private static PlanNode asOf(PlanNode node) {
    if (node instanceof PlanNode.Scan scan) {
      return new PlanNode.Scan(scan.stream().asOf(), scan.columns(), scan.selection());
    }
    if (!(node instanceof PlanNode.Step step)) {
      return node;
    }
    if (step.operator() instanceof TemporalFilterSpec) {
      throw ClockOperator.refusal(
          "in a condition on the table of a temporal join alone",
          "write the condition in a WHERE that comes after the join");
    }
    if (step.operator() instanceof LookupSpec lookup) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "The lookup table "
              + lookup.table()
              + " keeps no past, so it cannot be part of a table that a stream is joined to; put"
              + " the stream first");
    }
    return new PlanNode.Step(
        step.operator(), step.inputs().stream().map(TemporalJoinTranslator::asOf).toList());
  }
}
