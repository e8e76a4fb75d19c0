package io.sluice.core.eventpattern;

import io.sluice.core.batch.Column;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** The partial matches of each key, by the key's slot. Times are those of the key's own clock. */
interface PartialMatches {
  /** Starts the pattern for a new key. */
  void start(int slot, long time);

  void take(int slot, Column[] input, int row, long time);

  /** When the key's next timer fires, or {@link Operator#NO_DEADLINE}. */
  long nextDue(int slot);

  /** That timer's place in the order in which all were set. */
  long nextTurn(int slot);

  void fireNext(int slot);

  /** Whether the key is as good as new. */
  boolean isIdle(int slot);

  void discard(int slot);

  /** Called before each jump in time, the last of which is the end of the input. */
  default void beginJump(boolean inputEnded) {}

  long bytes();

  void write(int slot, StateWriter state);

  void read(int slot, StateReader state);
}
