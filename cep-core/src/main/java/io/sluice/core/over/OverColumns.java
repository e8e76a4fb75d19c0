package io.sluice.core.over;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.state.SlotState;

/** Makes some neighbouring result columns of an {@link OverSpec}. */
interface OverColumns {
  /** Called for each of the events that start together, before any of them is given. */
  default void announce(int partition, Column[] input, int row, long start) {}

  /** Takes an event and sets its columns in the output's next row; false after a row error. */
  boolean give(int partition, Column[] input, int row, long start, OutputBuffer output);

  /** How many of a partition's events it holds for a frame. */
  default int events(int partition) {
    return 0;
  }

  SlotState state();
}
