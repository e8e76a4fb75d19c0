package io.sluice.core.aggregate;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** An aggregate whose running value is two exact sums, which are saved one after the other. */
abstract class PairedSums<A extends Accumulators> extends Accumulators {
  final A first;
  final FloatSums second;

  PairedSums(A first, FloatSums second) {
    super(first.bytesPerSlot + second.bytesPerSlot, Removal.SUBTRACT);
    this.first = first;
    this.second = second;
  }

  @Override
  final void grow(int capacity) {
    first.grow(capacity);
    second.grow(capacity);
  }

  @Override
  final long heapBytes() {
    return first.heapBytes() + second.heapBytes();
  }

  @Override
  final void merge(int slot, Accumulators other, int otherSlot) {
    first.merge(slot, ((PairedSums<?>) other).first, otherSlot);
    second.merge(slot, ((PairedSums<?>) other).second, otherSlot);
  }

  @Override
  final void subtract(int slot, Accumulators other, int otherSlot) {
    first.subtract(slot, ((PairedSums<?>) other).first, otherSlot);
    second.subtract(slot, ((PairedSums<?>) other).second, otherSlot);
  }

  @Override
  final void clear(int slot) {
    first.clear(slot);
    second.clear(slot);
  }

  @Override
  final void write(int slot, StateWriter state) {
    first.write(slot, state);
    second.write(slot, state);
  }

  @Override
  final void read(int slot, StateReader state) {
    first.read(slot, state);
    second.read(slot, state);
  }
}
