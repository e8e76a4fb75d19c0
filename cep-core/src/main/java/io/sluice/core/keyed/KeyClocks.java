package io.sluice.core.keyed;

import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** The time of the latest event of each key, by the key's slot. */
public final class KeyClocks {
  /** Shifted, so that a slot that is new has the lowest time. */
  private final SlotLongs times = new SlotLongs();

  /** The lowest long for a key that has had no event. */
  public long get(int slot) {
    return times.get(slot) + Long.MIN_VALUE;
  }

  public void set(int slot, long time) {
    times.set(slot, time - Long.MIN_VALUE);
  }

  /** Moves a key's clock to an event's time; false if that is before it. */
  public boolean advance(int slot, long time) {
    boolean inOrder = time >= get(slot);
    if (inOrder) {
      set(slot, time);
    }
    return inOrder;
  }

  public void clear(int slot) {
    times.set(slot, 0);
  }

  public void write(int[] slots, StateWriter state) {
    for (int slot : slots) {
      state.writeLong(get(slot));
    }
  }

  /** Format 1 ends before the clocks, and its keys may have had any event up to its CTI. */
  public void read(int[] slots, StateReader state, long cti) {
    for (int slot : slots) {
      set(slot, state.isAtEnd() ? cti : state.readLong());
    }
  }
}
