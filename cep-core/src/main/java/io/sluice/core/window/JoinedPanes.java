package io.sluice.core.window;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** The complete panes that make up the window that closes next. */
interface JoinedPanes {
  /**
   * Takes over the next pane in time, or one of late events, which is in the windows up to {@code
   * lastWindow}.
   */
  void add(GroupTable pane, long lastWindow);

  void give(WindowOutput output);

  /** Drops the panes that are in no window after this one. */
  void dropThrough(long window);

  boolean isEmpty();

  long bytes();

  /** Writes each group of each pane: true, its last window, its key and its aggregates. */
  void write(int shard, StateWriter state);

  void read(StateReader state);
}
