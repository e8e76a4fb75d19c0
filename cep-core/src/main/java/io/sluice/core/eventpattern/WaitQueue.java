package io.sluice.core.eventpattern;

import io.sluice.core.state.ValueKey;
import org.jspecify.annotations.Nullable;

/** The subexpressions that wait at one filter or timer, oldest first. They are their own links. */
final class WaitQueue {
  /** Under which {@link PatternInstance} finds it, if its filter has keys. */
  final @Nullable ValueKey key;

  @Nullable Subexpression first;
  int size;
  private @Nullable Subexpression last;

  WaitQueue(@Nullable ValueKey key) {
    this.key = key;
  }

  void add(Subexpression waiting) {
    waiting.queue = this;
    waiting.ahead = last;
    if (last == null) {
      first = waiting;
    } else {
      last.behind = waiting;
    }
    last = waiting;
    size++;
  }

  void remove(Subexpression waiting) {
    if (waiting.ahead == null) {
      first = waiting.behind;
    } else {
      waiting.ahead.behind = waiting.behind;
    }
    if (waiting.behind == null) {
      last = waiting.ahead;
    } else {
      waiting.behind.ahead = waiting.ahead;
    }
    waiting.queue = null;
    waiting.ahead = null;
    waiting.behind = null;
    size--;
  }
}
