package io.sluice.core.state;

import io.sluice.core.operator.Operator;

/** When what each slot holds goes. */
public interface Expiries {
  long NEVER = Operator.NO_DEADLINE;

  long get(int slot);

  void set(int slot, long time);

  /** Nothing goes before this time. */
  long earliest();

  /** A slot that goes by this time, or {@link SlotPool#NONE}. */
  int poll(long time);
}
