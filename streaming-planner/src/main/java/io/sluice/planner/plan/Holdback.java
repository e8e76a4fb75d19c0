package io.sluice.planner.plan;

import com.google.common.collect.Iterators;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.eventpattern.EventPatternSpec;
import io.sluice.core.join.AsofJoinSpec;
import io.sluice.core.join.IntervalJoinSpec;
import io.sluice.core.join.Join;
import io.sluice.core.layout.CanonicalText;
import io.sluice.core.layout.Lineage;
import io.sluice.core.lookup.UnidirectionalJoinSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.pattern.PatternSpec;
import io.sluice.core.result.OutputRateSpec;
import io.sluice.core.time.EventTimeSpec;
import io.sluice.core.time.TimePolicy;
import io.sluice.core.window.ViewEventsSpec;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowSpec;
import io.sluice.planner.catalog.StreamSchema;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * An operator that holds events back, and gives their rows only when a time or a count is reached.
 *
 * @param kind all that decides when it gives them, but for its length
 * @param length the longer it is, the later it gives them
 * @param onGrid whether the length is that of fixed windows, so that only a multiple gives none
 *     sooner
 */
public record Holdback(String kind, long length, boolean onGrid) {
  /**
   * Whether the new plan may give the rows of an event sooner than the old one.
   *
   * @param policies the rules of time of a stream that has its own
   */
  public static boolean isShortened(
      Plan old, Plan now, Function<StreamSchema, Optional<TimePolicy>> policies) {
    Iterator<Holdback> candidates = in(now).iterator();
    // In order, so that none stands in for another.
    return !in(old).stream().allMatch(each -> Iterators.any(candidates, each::isKeptBy))
        || !awaited(now, Holdback::waitsForCti, policies)
            .containsAll(awaited(old, Holdback::waitsForCti, policies));
  }

  /** A stream whose CTI only the new plan's events wait for, in a subquery or a join like one. */
  public static Optional<String> newlyAwaited(
      Plan old, Plan now, Function<StreamSchema, Optional<TimePolicy>> policies) {
    return Sets.difference(
            awaited(now, UnidirectionalJoinSpec.class::isInstance, policies),
            awaited(old, Holdback::waitsForCti, policies))
        .stream()
        .findFirst();
  }

  /**
   * The fixed window of a plan that does nothing else with time: it cuts one stream by that
   * stream's own.
   */
  public static Optional<Window.Fixed> onlyWindowOf(Plan plan) {
    List<OperatorSpec> specs = steps(plan).map(PlanNode.Step::operator).toList();
    List<WindowSpec> windows =
        specs.stream().filter(WindowSpec.class::isInstance).map(WindowSpec.class::cast).toList();
    return plan.everyScan().count() == 1
            && in(plan).size() == 1
            && windows.size() == 1
            && specs.stream()
                .noneMatch(spec -> spec instanceof EventTimeSpec || spec instanceof ViewEventsSpec)
            && windows.get(0).window() instanceof Window.Fixed fixed
        ? Optional.of(fixed)
        : Optional.empty();
  }

  /** An interval join gives each pair at once. */
  private static boolean waitsForCti(OperatorSpec spec) {
    return spec.usesTime() && !(spec instanceof IntervalJoinSpec);
  }

  /** The streams whose CTI may be behind an event that has reached one of these operators. */
  private static Set<String> awaited(
      Plan plan,
      Predicate<OperatorSpec> waits,
      Function<StreamSchema, Optional<TimePolicy>> policies) {
    Set<String> names = new TreeSet<>();
    for (PlanNode.Step step : steps(plan).filter(each -> waits.test(each.operator())).toList()) {
      List<String> streams =
          step.drivingScans().map(scan -> scan.stream().displayName()).distinct().toList();
      if (streams.size() > 1 || step.drivingNodes().anyMatch(node -> delaysCti(node, policies))) {
        names.addAll(streams);
      }
    }
    return names;
  }

  private static boolean delaysCti(
      PlanNode node, Function<StreamSchema, Optional<TimePolicy>> policies) {
    if (node instanceof PlanNode.Scan scan) {
      return policies.apply(scan.stream()).filter(TimePolicy::delaysCti).isPresent();
    }
    return node instanceof PlanNode.Step step
        && step.operator() instanceof EventTimeSpec derived
        && derived.policy().delaysCti();
  }

  private static List<Holdback> in(Plan plan) {
    return steps(plan).flatMap(Holdback::of).toList();
  }

  private static Stream<PlanNode.Step> steps(Plan plan) {
    return Streams.stream(
            Traverser.<PlanNode>forTree(PlanNode::inputs).depthFirstPreOrder(plan.root()))
        .filter(PlanNode.Step.class::isInstance)
        .map(PlanNode.Step.class::cast);
  }

  /** Whether the other gives the rows of no event sooner than this one does. */
  private boolean isKeptBy(Holdback other) {
    return kind.equals(other.kind)
        && (onGrid ? other.length % length == 0 : other.length >= length);
  }

  private static Stream<Holdback> of(PlanNode.Step step) {
    OperatorSpec spec = step.operator();
    if (spec instanceof WindowSpec window) {
      return ofWindow(window, step).stream();
    }
    if (spec instanceof DataWindowSpec data && data.window().batches()) {
      return Stream.of(ofRows(step, data.window().describe(), data.window().keys(), 0));
    }
    if (spec instanceof PatternSpec pattern) {
      Object rules =
          PlanMeaning.structureOf(
              List.of(pattern.variables(), pattern.skip(), pattern.showsTimeouts()));
      return Stream.of(
          ofRows(
              step,
              List.of(pattern.automaton().digest(), rules),
              pattern.partition(),
              pattern.within()));
    }
    if (spec instanceof OutputRateSpec rate && rate.mode() != OutputRateSpec.Mode.FIRST) {
      return Stream.of(
          ofRows(
              step,
              List.of(rate.mode(), rate.amount(), rate.countsEvents()),
              rate.input().keys(),
              0));
    }
    if (spec instanceof EventPatternSpec events) {
      Object rules =
          PlanMeaning.structureOf(
              List.of(events.pattern(), events.filters(), events.distinctKeys()));
      return Stream.of(ofRows(step, List.of(rules), events.partition(), 0));
    }
    if (spec instanceof AsofJoinSpec join) {
      return Stream.of(new Holdback("asof", -join.gap(), false));
    }
    if (spec instanceof IntervalJoinSpec join) {
      Join.Type type = join.join().type();
      return Stream.concat(
          Stream.of(new Holdback("left", join.upper(), false))
              .filter(unused -> type.padsLeftRows()),
          Stream.of(new Holdback("right", -join.lower(), false))
              .filter(unused -> type.padsRightRows()));
    }
    return Stream.empty();
  }

  private static Optional<Holdback> ofWindow(WindowSpec spec, PlanNode.Step step) {
    Window window = spec.window();
    if (window instanceof Window.Tumble tumble) {
      return Optional.of(
          new Holdback(
              CanonicalText.digest("tumble", tumble.offset(), tumble.isLocal(), tumble.inMonths()),
              tumble.size(),
              true));
    }
    if (window instanceof Window.Fixed) {
      return Optional.of(new Holdback(CanonicalText.digest(window.describe()), 1, true));
    }
    if (window instanceof Window.Session session) {
      // Sessions that are cut at a longest length begin elsewhere under any other gap.
      List<?> cut =
          session.longest() == Window.Session.UNLIMITED
              ? List.of("session")
              : List.of("session", session.gap(), session.longest(), session.atMultiples());
      return Optional.of(ofRows(step, cut, session.partition(), session.gap()));
    }
    return window instanceof Window.Sliding
        ? Optional.empty()
        : Optional.of(ofRows(step, window.describe(), List.of(), 0));
  }

  /** For an operator whose results depend on which events reach it. */
  private static Holdback ofRows(
      PlanNode.Step step, List<?> window, List<Integer> keys, long length) {
    Lineage input = PlanMeaning.trace(step.inputs().get(0));
    return new Holdback(
        CanonicalText.digest(window, input.id(), input.computations(), input.columns(keys)),
        length,
        false);
  }
}
