package io.sluice.core.eventpattern;

import static java.util.Objects.requireNonNull;

import io.sluice.core.state.ValueKey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The pattern as it runs for one key, or for all events if there is no key. */
final class PatternInstance {
  final int slot;
  @Nullable Subexpression root;

  /** How many subexpressions wait. */
  int waiting;

  /**
   * One for each filter, and then one for each timer; as a timer has one period, it is in order.
   */
  final WaitQueue[] queues;

  private @Nullable Map<ValueKey, WaitQueue> byKey;

  PatternInstance(int slot, int queueCount) {
    this.slot = slot;
    queues = new WaitQueue[queueCount];
    Arrays.setAll(queues, unused -> new WaitQueue(null));
  }

  @Nullable WaitQueue find(ValueKey key) {
    return byKey == null ? null : byKey.get(key);
  }

  WaitQueue open(ValueKey key) {
    if (byKey == null) {
      byKey = new HashMap<>();
    }
    return byKey.computeIfAbsent(key, WaitQueue::new);
  }

  void remove(WaitQueue queue, Subexpression waiter) {
    queue.remove(waiter);
    waiting--;
    if (queue.key != null && queue.size == 0) {
      requireNonNull(byKey).remove(queue.key);
    }
  }

  /** The timer that is due first, and of several the one that was set first. */
  @Nullable Subexpression nextTimer(int filterCount) {
    Subexpression next = null;
    for (int queue = filterCount; queue < queues.length; queue++) {
      Subexpression timer = queues[queue].first;
      if (timer != null
          && (next == null
              || timer.due < next.due
              || (timer.due == next.due && timer.turn < next.turn))) {
        next = timer;
      }
    }
    return next;
  }
}
