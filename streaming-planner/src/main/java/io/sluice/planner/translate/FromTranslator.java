package io.sluice.planner.translate;

import io.sluice.core.join.ChangingJoinSpec;
import io.sluice.core.join.Join;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.window.Window;
import io.sluice.planner.function.UnidirectionalOperator;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.SqlText;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Plans the joins of one FROM clause. Conditions from WHERE move into inner joins, since with
 * {@code FROM a, b} that is where the keys and the bounds of time are written.
 */
record FromTranslator(BiFunction<RelNode, Demand, Relation> inputs, long stateTtl) {

  static boolean isJoin(RelNode rel) {
    return rel instanceof AsofJoin
        || (rel instanceof LogicalJoin join
            && UnnestTranslator.of(join.getRight(), join.getJoinType()).isEmpty())
        // Calcite moves the expressions in a join's condition into projections around it.
        || (rel instanceof Project project
            && project.getProjects().stream().allMatch(RexInputRef.class::isInstance)
            && isJoin(project.getInput()));
  }

  /** Whether a condition of WHERE reads just a row, and so can be tested anywhere. */
  static boolean isPlain(RexNode condition) {
    return !WindowTranslator.isOpening(condition)
        && !DataWindowTranslator.isDataWindow(condition)
        && !OverTranslator.anyIn(List.of(condition));
  }

  /** The opening of an eKuiper window among some conditions. */
  static @Nullable RexCall cutting(List<RexNode> conditions) {
    return conditions.stream()
        .filter(WindowTranslator::isOpening)
        .map(RexCall.class::cast)
        .filter(opening -> ((WindowDefinition) opening.getOperator()).cutsInputs())
        .findFirst()
        .orElse(null);
  }

  static void refuseOverIn(List<RexNode> joinConditions) {
    if (!joinConditions.stream().allMatch(FromTranslator::isPlain)) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "OVER cannot stand in the condition of a join; select it in a subquery");
    }
  }

  /**
   * The rows that meet the plain conditions.
   *
   * @param window the opening of an eKuiper window around the join, within which events pair
   */
  Relation translate(
      RelNode rel, List<RexNode> conditions, ImmutableBitSet needed, @Nullable RexCall window) {
    ImmutableBitSet used = needed.union(Expressions.inputsOf(conditions));
    if (!isJoin(rel)) {
      return filter(inputs.apply(rel, Demand.inside(needed).filteredBy(conditions)), conditions);
    }
    if (rel instanceof Project project) {
      List<RexNode> projects = Expressions.onlyNeeded(project.getProjects(), needed);
      Relation below =
          translate(
              project.getInput(),
              RelOptUtil.pushPastProject(conditions, project),
              Expressions.inputsOf(projects),
              window);
      return below.select(projects.stream().map(below::resolve).toList());
    }
    if (rel instanceof AsofJoin asof) {
      return filter(new AsofJoinTranslator(this, asof).translate(conditions, used), conditions);
    }
    LogicalJoin join = (LogicalJoin) rel;
    List<RexNode> own = RowTranslator.conjuncts(join.getCondition());
    return join.getJoinType() == JoinRelType.INNER
        ? innerJoin(join, Expressions.concat(own, conditions), needed, window)
        : filter(join(join, own, used, window), conditions);
  }

  /**
   * Conditions on the wall clock come after a join that lets its rows go, as it needs sides that
   * only enter. One that would keep them for ever gets them on its sides.
   */
  private Relation innerJoin(
      LogicalJoin join,
      List<RexNode> conditions,
      ImmutableBitSet needed,
      @Nullable RexCall window) {
    List<RexNode> after = ClockTranslator.among(conditions);
    ImmutableBitSet used = needed.union(Expressions.inputsOf(after));
    Relation rows = join(join, ClockTranslator.without(conditions), used, window);
    if (!after.isEmpty()
        && rows.source() instanceof RowSource.Planned planned
        && planned.node() instanceof PlanNode.Step step
        && step.operator() instanceof ChangingJoinSpec spec
        && !spec.usesTime()) {
      after =
          new JoinPredicates(after, join.getLeft().getRowType().getFieldCount(), Join.Type.INNER)
              .onPairs();
      List<RexNode> before = new ArrayList<>(conditions);
      before.removeAll(new HashSet<>(after));
      rows = join(join, before, needed.union(Expressions.inputsOf(after)), window);
    }
    return filter(rows, after);
  }

  private Relation join(
      LogicalJoin join, List<RexNode> all, ImmutableBitSet needed, @Nullable RexCall window) {
    List<RexNode> conditions = new ArrayList<>(all);
    Optional<UnidirectionalOperator> driver = UnidirectionalJoins.takeMarker(conditions);
    Join.Type written = Join.Type.valueOf(join.getJoinType().name());
    Join.Type type =
        driver.map(marker -> UnidirectionalJoins.typeOf(written, marker)).orElse(written);
    Optional<RexCall> time = TemporalJoinTranslator.timeAmong(conditions);
    conditions.removeIf(
        condition -> condition.isAlwaysTrue() || time.equals(Optional.of(condition)));
    refuseOverIn(conditions);
    SubqueryTranslator.refuseIn(conditions, "the condition of a join", "write it in WHERE");
    int leftWidth = join.getLeft().getRowType().getFieldCount();

    // NOW() is the time of the event, and not that at which the table got its row.
    JoinPredicates predicates =
        new JoinPredicates(
            conditions,
            leftWidth,
            type,
            condition ->
                !Expressions.find(List.of(condition), RowTranslator::isUnrepeatable).isEmpty()
                    && (driver.isPresent() || TemporalJoinTranslator.isExpected(join)));
    ImmutableBitSet used =
        needed
            .union(Expressions.inputsOf(predicates.onPairs()))
            .union(
                Expressions.inputsOf(
                    time.stream().map(call -> call.getOperands().get(0)).toList()));
    Relation left =
        side(
            join.getLeft(),
            predicates.onLeft(),
            used.intersect(ImmutableBitSet.range(leftWidth)),
            window);
    Relation right =
        side(join.getRight(), predicates.onRight(), Expressions.after(used, leftWidth), window);
    if (time.isPresent()) {
      TemporalJoinTranslator.checkTime(time.get(), left);
    }
    if (driver.isPresent()) {
      return UnidirectionalJoins.join(left, right, driver.get(), type, predicates, needed);
    }
    Optional<Relation> temporal =
        TemporalJoinTranslator.join(left, right, type, predicates, needed);
    if (temporal.isPresent()) {
      return temporal.get();
    }
    left = WindowTranslator.close(left);
    right = WindowTranslator.close(right);
    if (LookupTranslator.isTable(left) || LookupTranslator.isTable(right)) {
      return LookupTranslator.join(left, right, type, predicates, needed);
    }
    JoinTranslator translator = new JoinTranslator(type, predicates, needed, stateTtl);
    return window == null
            || (TemporalJoinTranslator.isTable(left) && TemporalJoinTranslator.isTable(right))
        ? translator.join(left, right)
        : translator.withinWindows(inWindow(left, window), inWindow(right, window));
  }

  private Relation side(
      RelNode rel, List<RexNode> conditions, ImmutableBitSet needed, @Nullable RexCall window) {
    Relation rows = translate(rel, conditions, needed, window);
    return rows.select(Expressions.onlyNeeded(rows.columns(), needed));
  }

  /** A pair then has its window's last millisecond, so the same window after the join holds it. */
  static Relation inWindow(Relation side, RexCall opening) {
    WindowDefinition definition = (WindowDefinition) opening.getOperator();
    if (!(definition.shape().in(ZoneOffset.UTC, List.of()) instanceof Window.Tumble)) {
      throw SqlText.unsupported(
          definition.position(),
          "of eKuiper's windows only TUMBLINGWINDOW can join streams; join two TABLE(HOP(...)) on"
              + " window_start and window_end, or bound the distance of their times");
    }
    return WindowTranslator.close(WindowTranslator.open(side, opening));
  }

  private Relation filter(Relation rows, List<RexNode> conditions) {
    List<RexNode> all =
        IntStream.range(0, rows.columns().size())
            .<RexNode>mapToObj(
                column -> new RexInputRef(column, rows.columns().get(column).getType()))
            .toList();
    return conditions.isEmpty()
        ? rows
        : RowTranslator.select(
            rows,
            conditions,
            all,
            Demand.inside(ImmutableBitSet.of()),
            stateTtl,
            new SubqueryTranslator(inputs));
  }
}
