package io.sluice.core.join;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.SlotPool;

/** When each slot's row goes. */
interface Expiries {
  long NEVER = Operator.NO_DEADLINE;

  long get(int slot);

  void set(int slot, long time);

  /** No row goes before this time. */
  long earliest();

  /** A slot whose row goes by this time, or {@link SlotPool#NONE}. */
  int poll(long time);
}
