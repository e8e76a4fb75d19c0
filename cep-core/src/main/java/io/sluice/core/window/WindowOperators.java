package io.sluice.core.window;

import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;

/** Chooses the operator that runs a window. */
final class WindowOperators {
  private WindowOperators() {}

  static Operator create(WindowSpec spec, long reach, OperatorContext context, Receiver output) {
    if (spec.window() instanceof Window.Fixed fixed) {
      Grid grid = new Grid(fixed);
      WindowOperator.checkWindowsPerEvent(grid.mostWindowsPerPoint(), spec, context);
      return spec instanceof WindowAggregateSpec aggregate && aggregate.hasPanes()
          ? new PaneOperator(
              aggregate,
              grid,
              grid.slides()
                  ? new SlidingPanes(aggregate, context)
                  : new MergedPanes(aggregate, context),
              reach > 0 ? new PaneCorrections(aggregate, grid, reach, context) : null,
              context,
              output)
          : new GridSweepOperator(spec, grid, reach, context, output);
    }
    if (spec.window() instanceof Window.Session session) {
      return new SessionOperator(spec, session, context, output);
    }
    if (spec.window() instanceof Window.Sliding sliding) {
      return new SlidingOperator(spec, sliding, context, output);
    }
    if (spec.window() instanceof Window.State state) {
      return new StateWindowOperator(spec, state, context, output);
    }
    return spec.window() instanceof Window.Count count
        ? new CountOperator(spec, count, context, output)
        : new SnapshotOperator(spec, context, output);
  }
}
