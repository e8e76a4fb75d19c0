package io.sluice.engine.circuit;

import io.sluice.core.eventpattern.EventPatternSpec;
import io.sluice.core.join.AsofJoinSpec;
import io.sluice.core.join.IntervalJoinSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.pattern.PatternSpec;
import io.sluice.core.ranking.WindowTopNSpec;
import io.sluice.core.result.OutputRateSpec;
import io.sluice.core.time.TimeGate;
import io.sluice.core.window.ViewEventsSpec;
import io.sluice.core.window.WindowSpec;
import io.sluice.planner.plan.Pipeline;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/**
 * Ends the input of a circuit that must keep its state, such as the rows of {@code #unique}: it
 * moves time just so far that all events have been taken and no time window is open.
 */
final class WindowCloser {
  private WindowCloser() {}

  /** {@code advance} gives a CTI to the inputs whose time no derived stream replaces. */
  static void closeAll(Pipeline pipeline, LongConsumer advance) {

    for (Pipeline.Derived derived : pipeline.derived()) {
      if (derived.assigner().latestTime() != TimeGate.NO_CTI) {
        derived.assigner().follow(derived.assigner().latestTime() + 1);
      }
    }

    OptionalLong due = pipeline.nextDeadline(WindowCloser::closesWindows);
    for (long last = TimeGate.NO_CTI;
        due.isPresent() && due.getAsLong() != last;
        due = pipeline.nextDeadline(WindowCloser::closesWindows)) {
      last = due.getAsLong();
      advance.accept(last);
      for (Pipeline.Derived derived : pipeline.derived()) {
        derived.assigner().follow(last);
      }
    }
  }

  private static boolean closesWindows(OperatorSpec spec) {
    return spec instanceof WindowSpec
        || spec instanceof WindowTopNSpec
        || spec instanceof ViewEventsSpec
        || spec instanceof IntervalJoinSpec
        || spec instanceof AsofJoinSpec
        || spec instanceof PatternSpec
        || spec instanceof EventPatternSpec
        || spec instanceof OutputRateSpec;
  }
}
