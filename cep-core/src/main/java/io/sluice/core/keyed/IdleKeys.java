package io.sluice.core.keyed;

import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import java.util.function.IntUnaryOperator;

/**
 * Keys whose state only a late event could still need, longest idle first. They are kept as long as
 * they hold few events together, so a fleet's devices stay, and keys that never return do not pile
 * up.
 */
final class IdleKeys {
  private static final int MOST_EVENTS = 1 << 15;
  private static final int ALL = 0;

  private final IntUnaryOperator eventsOf;
  private final SlotLists order = new SlotLists();
  private final SlotLongs weights = new SlotLongs();
  private long weight;

  IdleKeys(IntUnaryOperator eventsOf) {
    this.eventsOf = eventsOf;
  }

  void add(int slot) {
    order.append(ALL, slot);
    weights.set(slot, Math.max(1, eventsOf.applyAsInt(slot)));
    weight += weights.get(slot);
  }

  /** Does nothing for a key that is not idle. */
  void remove(int slot) {
    if (weights.get(slot) > 0) {
      order.remove(ALL, slot);
      weight -= weights.get(slot);
      weights.set(slot, 0);
    }
  }

  /** A key that must go to make room, or {@link SlotPool#NONE}. */
  int surplus() {
    return weight > MOST_EVENTS ? order.first(ALL) : SlotPool.NONE;
  }
}
