package io.sluice.core.pattern;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import org.jspecify.annotations.Nullable;

/**
 * The variables that the rows of a match are matched to, as runs from the last back. Partial
 * matches that have forked share their earlier runs.
 */
final class Labels {
  static final long BYTES_PER_RUN = 32;

  final @Nullable Labels earlier;
  final int variable;
  final boolean excluded;
  final int length;
  final int runs;

  private Labels(@Nullable Labels earlier, int variable, boolean excluded, int length) {
    this.earlier = earlier;
    this.variable = variable;
    this.excluded = excluded;
    this.length = length;
    this.runs = earlier == null ? 1 : earlier.runs + 1;
  }

  static Labels append(@Nullable Labels labels, int variable, boolean excluded) {
    return labels != null && labels.variable == variable && labels.excluded == excluded
        ? new Labels(labels.earlier, variable, excluded, labels.length + 1)
        : new Labels(labels, variable, excluded, 1);
  }

  static Labels[] inOrder(@Nullable Labels labels) {
    Labels[] ordered = new Labels[labels == null ? 0 : labels.runs];
    for (Labels run = labels; run != null; run = run.earlier) {
      ordered[run.runs - 1] = run;
    }
    return ordered;
  }

  static void write(@Nullable Labels labels, StateWriter state) {
    Labels[] ordered = inOrder(labels);
    state.writeInt(ordered.length);
    for (Labels run : ordered) {
      state.writeInt(run.variable);
      state.writeBoolean(run.excluded);
      state.writeInt(run.length);
    }
  }

  static @Nullable Labels read(StateReader state) {
    Labels labels = null;
    for (int left = state.readInt(); left > 0; left--) {
      labels = new Labels(labels, state.readInt(), state.readBoolean(), state.readInt());
    }
    return labels;
  }
}
