package io.sluice.core.state;

import java.util.List;

/** What an operator keeps for each slot of a {@link KeyTable}. */
public interface SlotState {
  /** Leaves the slot as if it had never been used. */
  void clear(int slot);

  void write(int slot, StateWriter state);

  /** Reads into a slot that is empty. */
  void read(int slot, StateReader state);

  /** The heap that all the slots hold, besides their keys. */
  long bytes();

  /** Several states as one, saved one after the other. */
  record All(List<? extends SlotState> parts) implements SlotState {
    @Override
    public void clear(int slot) {
      parts.forEach(part -> part.clear(slot));
    }

    @Override
    public void write(int slot, StateWriter state) {
      parts.forEach(part -> part.write(slot, state));
    }

    @Override
    public void read(int slot, StateReader state) {
      parts.forEach(part -> part.read(slot, state));
    }

    @Override
    public long bytes() {
      long bytes = 0;
      for (SlotState part : parts) {
        bytes += part.bytes();
      }
      return bytes;
    }
  }
}
