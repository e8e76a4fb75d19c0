package io.sluice.planner.plan;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.join.IntervalJoinSpec;
import io.sluice.core.join.Join;
import io.sluice.core.layout.CanonicalText;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.pattern.PatternSpec;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowSpec;
import java.util.List;
import java.util.Optional;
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
  public static List<Holdback> in(Plan plan) {
    return Streams.stream(Traverser.<PlanNode>forTree(PlanNode::inputs).breadthFirst(plan.root()))
        .flatMap(node -> node instanceof PlanNode.Step step ? of(step).stream() : Stream.empty())
        .toList();
  }

  /** Whether the other gives the rows of no event sooner than this one does. */
  public boolean isKeptBy(Holdback other) {
    return kind.equals(other.kind)
        && (onGrid ? other.length % length == 0 : other.length >= length);
  }

  private static Optional<Holdback> of(PlanNode.Step step) {
    OperatorSpec spec = step.operator();
    if (spec instanceof WindowSpec window) {
      return ofWindow(window, step);
    }
    if (spec instanceof DataWindowSpec data
        && (data.window() instanceof DataWindow.LengthBatch
            || data.window() instanceof DataWindow.TimeBatch)) {
      return Optional.of(ofRows(step, data.window().describe(), List.of(), 0));
    }
    if (spec instanceof PatternSpec pattern) {
      return Optional.of(new Holdback("pattern", pattern.within(), false));
    }
    if (spec instanceof IntervalJoinSpec join && join.join().type() != Join.Type.INNER) {
      return Optional.of(
          new Holdback(
              "outer join", Math.max(Math.abs(join.lower()), Math.abs(join.upper())), false));
    }
    return Optional.empty();
  }

  private static Optional<Holdback> ofWindow(WindowSpec spec, PlanNode.Step step) {
    Window window = spec.window();
    if (window instanceof Window.Tumble tumble) {
      return Optional.of(
          new Holdback(
              CanonicalText.digest("tumble", tumble.offset(), tumble.isLocal()),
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
              : List.of("session", session.gap(), session.longest());
      return Optional.of(ofRows(step, cut, session.partition(), session.gap()));
    }
    return window instanceof Window.Sliding
        ? Optional.empty()
        : Optional.of(ofRows(step, window.describe(), List.of(), 0));
  }

  /** For a window whose bounds depend on which events reach it. */
  private static Holdback ofRows(
      PlanNode.Step step, List<?> window, List<Integer> keys, long length) {
    Lineage input = PlanMeaning.trace(step.inputs().get(0));
    return new Holdback(
        CanonicalText.digest(window, input.id(), input.computations(), input.columns(keys)),
        length,
        false);
  }
}
