package io.sluice.planner.plan;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.join.AsofJoinSpec;
import io.sluice.core.join.IntervalJoinSpec;
import io.sluice.core.layout.Derivation;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.ranking.WindowTopNSpec;
import io.sluice.core.temporal.TemporalFilterSpec;
import io.sluice.core.time.EventTimeSpec;
import io.sluice.core.union.UnionSpec;
import io.sluice.core.unnest.UnnestSpec;
import io.sluice.core.window.RecomputingOperator;
import io.sluice.core.window.RetimeSpec;
import io.sluice.core.window.ViewEventsSpec;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.core.window.WindowRowsSpec;
import io.sluice.core.window.WindowSeriesSpec;
import io.sluice.core.window.WindowSpec;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.runtime.CalcSpec;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which operators of a plan correct their closed windows for late rows. One does so only if all
 * between it and the view can take its rows back. A window on a view follows that view's
 * corrections in any case, for as long as it is open.
 */
public final class Corrections {
  /** For a plan whose windows are not cut from views, or that keeps no tables. */
  public static final Corrections NONE = new Corrections(null, List.of(), 0);

  private static final Window.Fixed INSTANT = new Window.Tumble(1, 0);

  /** What an operator's consumer can do with rows that leave. */
  private enum Demand {
    NOTHING,
    /** Take them out of windows that are still open. */
    WHILE_OPEN,
    ALWAYS
  }

  private final long reach;
  private final @Nullable PlanNode root;

  /** The columns of the result by which the view does not look for a row. */
  private final List<Integer> stamps;

  private final IdentityHashMap<PlanNode, BiFunction<OperatorContext, Receiver, Operator>> special =
      new IdentityHashMap<>();
  private boolean changesResult;

  private Corrections(@Nullable PlanNode root, List<Integer> stamps, long reach) {
    this.root = root;
    this.stamps = stamps;
    this.reach = reach;
  }

  /** A window is corrected until the CTI is {@code reach} past its end. It is 0 except in views. */
  public static Corrections of(Plan plan, long reach) {
    Corrections corrections = new Corrections(plan.root(), ResultTrace.stamps(plan), reach);
    corrections.planTakenBack(plan.root());
    return corrections;
  }

  public boolean isEmpty() {
    return special.isEmpty();
  }

  /** Whether the result's rows may be replaced, or enter after their time. */
  public boolean changesResult() {
    return changesResult;
  }

  Operator create(PlanNode.Step step, OperatorContext context, Receiver output) {
    return special.getOrDefault(step, step.operator()::create).apply(context, output);
  }

  /** For a node whose consumer can take any row back. */
  private void planTakenBack(PlanNode node) {
    if (plan(node, reach > 0 ? Demand.ALWAYS : Demand.NOTHING)) {
      changesResult = true;
    }
  }

  /** Returns whether the node gives corrections. */
  private boolean plan(PlanNode node, Demand demand) {
    if (!(node instanceof PlanNode.Step step)) {
      return false;
    }
    OperatorSpec spec = step.operator();
    if (spec instanceof ViewEventsSpec view && view.changing() && demand != Demand.NOTHING) {
      special.put(step, view::createCorrecting);
      return true;
    }
    if (spec instanceof TemporalFilterSpec) {
      // All that follows it is planned for rows that leave.
      planTakenBack(step.inputs().get(0));
      return false;
    }
    if (passesCorrectionsOn(step)) {
      return planInputs(step, demand);
    }
    boolean corrects = demand == Demand.ALWAYS;
    if (spec instanceof WindowSeriesSpec series) {
      boolean follows = planInputs(step, corrects ? Demand.ALWAYS : Demand.NOTHING);
      if (follows) {
        special.put(step, (context, output) -> series.createCorrecting(reach, context, output));
      }
      return follows;
    }
    if (corrects && spec instanceof AsofJoinSpec join && join.canCorrect() && mayBeLate(step)) {
      PlanNode left = step.inputs().get(0);
      plan(left, isOfAsofJoin(left) ? Demand.ALWAYS : Demand.NOTHING);
      plan(step.inputs().get(1), Demand.NOTHING);
      special.put(step, (context, output) -> join.createCorrecting(reach, context, output));
      return true;
    }
    Demand below =
        shapeOf(step).isEmpty() ? Demand.NOTHING : corrects ? Demand.ALWAYS : Demand.WHILE_OPEN;
    if (planInputs(step, below)) {
      RecomputingOperator.Shape shape = shapeOf(step).orElseThrow();
      special.put(
          step,
          (context, output) ->
              new RecomputingOperator(shape, corrects ? reach : 0, context, output));
      return corrects;
    }
    if (corrects && spec instanceof WindowSpec window && window.canCorrect() && mayBeLate(step)) {
      special.put(step, (context, output) -> window.createCorrecting(reach, context, output));
      return true;
    }
    return false;
  }

  /** Whether its rows are those of an ASOF JOIN, whose corrections another takes on its left. */
  private static boolean isOfAsofJoin(PlanNode node) {
    return node instanceof PlanNode.Step step
        && (step.operator() instanceof AsofJoinSpec
            || (step.operator() instanceof CalcSpec && isOfAsofJoin(step.inputs().get(0))));
  }

  private boolean planInputs(PlanNode.Step step, Demand demand) {
    boolean any = false;
    for (PlanNode input : step.inputs()) {
      any |= plan(input, demand);
    }
    return any;
  }

  /** A row must leave with the values that it entered with. */
  @SuppressWarnings("ReferenceEquality")
  private boolean passesCorrectionsOn(PlanNode.Step step) {
    OperatorSpec spec = step.operator();
    if (spec instanceof CalcSpec calc) {
      return calc.isRepeatable() && !readsClock(calc, step == root ? stamps : List.of());
    }
    return spec instanceof UnionSpec
        || spec instanceof UnnestSpec
        || (spec instanceof RetimeSpec retime && retime.window() instanceof Window.Fixed);
  }

  private static boolean readsClock(CalcSpec calc, List<Integer> except) {
    return Stream.concat(
            calc.conditions().stream(),
            IntStream.range(0, calc.outputs().size())
                .filter(column -> !except.contains(column))
                .mapToObj(calc.derivations()::get))
        .flatMap(expression -> expression.nodes().stream())
        .anyMatch(
            part ->
                part.action() == Derivation.Action.CALL
                    && ClockOperator.NAMES.contains(part.name()));
  }

  private Optional<RecomputingOperator.Shape> shapeOf(PlanNode.Step step) {
    OperatorSpec spec = step.operator();
    if (spec instanceof WindowSpec window && window.canCorrect() && !dependsOnOrderOfTies(window)) {
      return Optional.of(
          new RecomputingOperator.Shape(
              spec,
              (Window.Fixed) window.window(),
              List.of(window.input()),
              window.outputFields(),
              false));
    }
    if (spec instanceof WindowTopNSpec top) {
      return Optional.of(
          new RecomputingOperator.Shape(
              spec, INSTANT, List.of(top.input()), top.outputFields(), takesNoRemovals(step)));
    }
    if (spec instanceof IntervalJoinSpec join && join.lower() == 0 && join.upper() == 0) {
      return Optional.of(
          new RecomputingOperator.Shape(
              spec,
              INSTANT,
              List.of(join.join().left(), join.join().right()),
              join.outputFields(),
              false));
    }
    return Optional.empty();
  }

  /** Whether the corrections that have been planned below a step only add rows. */
  private boolean takesNoRemovals(PlanNode.Step step) {
    for (PlanNode node : step.inputs()) {
      if (node instanceof PlanNode.Step input
          && ((special.containsKey(input) && !(input.operator() instanceof WindowRowsSpec))
              || !takesNoRemovals(input))) {
        return false;
      }
    }
    return true;
  }

  /** The rows of one window all have one time, and storage does not keep their order. */
  private static boolean dependsOnOrderOfTies(WindowSpec spec) {
    return spec instanceof WindowAggregateSpec aggregate
        && aggregate.window().equals(INSTANT)
        && aggregate.calls().stream().anyMatch(AggregateCall::dependsOnOrder);
  }

  /** Nothing is late on processing time, nor among the results of a window. */
  private static boolean mayBeLate(PlanNode.Step window) {
    return window.inputs().stream().anyMatch(Corrections::givesLateRows);
  }

  public static boolean hasLateEvents(StreamSchema stream) {
    return stream.timeField() != null || stream.view() != null;
  }

  private static boolean givesLateRows(PlanNode node) {
    if (node instanceof PlanNode.Scan scan) {
      return hasLateEvents(scan.stream());
    }
    return node instanceof PlanNode.Step step
        && !(step.operator() instanceof WindowSpec)
        && (step.operator() instanceof EventTimeSpec
            || step.drivingInputs().stream().anyMatch(Corrections::givesLateRows));
  }
}
