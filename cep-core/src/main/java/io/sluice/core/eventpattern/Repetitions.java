package io.sluice.core.eventpattern;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The operators of a pattern that start an operand again and again. */
final class Repetitions {
  private Repetitions() {}

  /** Counts the restarts that one jump in time causes. */
  abstract static class Restarting extends Subexpression {
    private long jump;
    private long restarts;

    Restarting(EventPattern pattern) {
      super(pattern);
    }

    /** False if it is endless and the input has ended, as timers alone would keep it going. */
    final boolean mayRestart(EventMatcher matcher) {
      restarts = jump == matcher.jump ? restarts + 1 : 1;
      jump = matcher.jump;
      return matcher.admitsRestart(restarts, pattern.most() == EventPattern.UNBOUNDED);
    }
  }

  /** Starts its operand anew whenever that matches or fails. */
  static class Every extends Restarting {
    Every(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void onMatch(EventMatcher matcher, Subexpression child, TaggedEvents events, boolean last) {
      if (!(child instanceof Subexpressions.AwaitedEvent) && mayRestart(matcher)) {
        startOperand(matcher, 0, beginning);
      }
      match(matcher, events, false);
    }

    @Override
    void onFailure(EventMatcher matcher, Subexpression child) {
      if (mayRestart(matcher)) {
        start(matcher);
      }
    }
  }

  /**
   * Passes on only the first match of each key. A child that is started after a match inherits the
   * keys of the one that matched, and one that is started after a failure has none.
   */
  static final class EveryDistinct extends Every {
    private static final long BYTES_PER_KEY = 96;

    /** For each child, its keys and when they expire, oldest first. */
    private final IdentityHashMap<Subexpression, Map<ValueKey, Long>> seen =
        new IdentityHashMap<>(2);

    EveryDistinct(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void onMatch(EventMatcher matcher, Subexpression child, TaggedEvents events, boolean last) {
      Map<ValueKey, Long> keys = seen.computeIfAbsent(child, unused -> new LinkedHashMap<>());
      expire(matcher, keys);
      ValueKey key = matcher.distinctKey(pattern, events);
      boolean isNew = key != null && keys.putIfAbsent(key, matcher.after(pattern.millis())) == null;
      if (key != null && isNew) {
        hold(matcher, bytesOf(key));
        keepTimer(matcher);
      }
      if (last) {
        seen.remove(child);
      }
      if (!(child instanceof Subexpressions.AwaitedEvent) && mayRestart(matcher)) {
        Subexpression next = addChild(matcher, 0, beginning);
        seen.put(next, last ? keys : new LinkedHashMap<>(keys));
        hold(matcher, last ? 0 : bytesOf(keys));
        next.start(matcher);
      }
      if (isNew) {
        match(matcher, events, false);
      }
    }

    @Override
    void onFailure(EventMatcher matcher, Subexpression child) {
      Map<ValueKey, Long> keys = seen.remove(child);
      hold(matcher, keys == null ? 0 : -bytesOf(keys));
      super.onFailure(matcher, child);
    }

    /** Frees the keys that no later match has found expired. */
    @Override
    void onTimer(EventMatcher matcher) {
      seen.values().forEach(keys -> expire(matcher, keys));
      if (seen.values().stream().anyMatch(keys -> !keys.isEmpty())) {
        keepTimer(matcher);
      }
    }

    private void keepTimer(EventMatcher matcher) {
      if (queue == null && pattern.millis() != EventPattern.UNBOUNDED) {
        matcher.setTimer(this);
      }
    }

    private void expire(EventMatcher matcher, Map<ValueKey, Long> keys) {
      for (Iterator<Map.Entry<ValueKey, Long>> all = keys.entrySet().iterator(); all.hasNext(); ) {
        Map.Entry<ValueKey, Long> oldest = all.next();
        if (oldest.getValue() > matcher.now()) {
          return;
        }
        hold(matcher, -bytesOf(oldest.getKey()));
        all.remove();
      }
    }

    private static long bytesOf(ValueKey key) {
      return BYTES_PER_KEY + ValueSizes.estimate(key.value());
    }

    private static long bytesOf(Map<ValueKey, Long> keys) {
      return keys.keySet().stream().mapToLong(key -> bytesOf(key)).sum();
    }

    @Override
    void write(IdentityHashMap<TaggedEvents, Integer> written, StateWriter state) {
      for (Subexpression child : children()) {
        Map<ValueKey, Long> keys = seen.getOrDefault(child, Map.of());
        state.writeInt(keys.size());
        keys.forEach(
            (key, expiry) -> {
              state.writeValue(key.value());
              state.writeLong(expiry);
            });
      }
    }

    @Override
    void read(EventMatcher matcher, List<TaggedEvents> restored, StateReader state) {
      for (Subexpression child : children()) {
        Map<ValueKey, Long> keys = new LinkedHashMap<>();
        for (int left = state.readInt(); left > 0; left--) {
          keys.put(new ValueKey(state.readValue()), state.readLong());
        }
        seen.put(child, keys);
        hold(matcher, bytesOf(keys));
      }
    }
  }

  /** {@code [n]} and {@code until}: collects the matches of its first operand. */
  static final class Repeat extends Restarting {
    private static final int UNTIL = 1;

    private TaggedEvents collected = TaggedEvents.NONE;
    private long count;

    Repeat(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void start(EventMatcher matcher) {
      collected = beginning;
      if (pattern.operands().size() > UNTIL) {
        startOperand(matcher, UNTIL, beginning);
      }
      super.start(matcher);
    }

    @Override
    void onMatch(EventMatcher matcher, Subexpression child, TaggedEvents events, boolean last) {
      if (child.place == UNTIL) {
        if (count < pattern.least()) {
          fail(matcher);
        } else {
          match(matcher, collected.with(events, beginning), true);
        }
        return;
      }
      collected = collected.with(events, beginning);
      hold(matcher, events.bytes - beginning.bytes);
      count++;
      if (count == pattern.most() && count == pattern.least()) {
        match(matcher, collected, true);
      } else if (count == pattern.most() && !last) {
        child.end(matcher);
      } else if (count < pattern.most() && last && mayRestart(matcher)) {
        super.start(matcher);
      }
    }

    @Override
    void write(IdentityHashMap<TaggedEvents, Integer> written, StateWriter state) {
      collected.write(written, state);
      state.writeLong(count);
    }

    @Override
    void read(EventMatcher matcher, List<TaggedEvents> restored, StateReader state) {
      collected = TaggedEvents.restore(restored, state);
      count = state.readLong();
      hold(matcher, collected.bytes - beginning.bytes);
    }
  }
}
