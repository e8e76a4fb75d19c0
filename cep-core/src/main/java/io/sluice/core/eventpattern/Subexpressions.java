package io.sluice.core.eventpattern;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators of a pattern that start each operand once for each way to reach it. */
final class Subexpressions {
  private Subexpressions() {}

  /** A filter. */
  static final class AwaitedEvent extends Subexpression {
    AwaitedEvent(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void start(EventMatcher matcher) {
      matcher.awaitEvent(this);
    }
  }

  /** {@code timer:interval}. */
  static final class AwaitedTime extends Subexpression {
    AwaitedTime(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void start(EventMatcher matcher) {
      matcher.setTimer(this);
    }

    @Override
    void onTimer(EventMatcher matcher) {
      match(matcher, beginning, true);
    }
  }

  /** {@code timer:within}. */
  static final class TimeGuard extends Subexpression {
    TimeGuard(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void start(EventMatcher matcher) {
      matcher.setTimer(this);
      super.start(matcher);
    }

    @Override
    void onTimer(EventMatcher matcher) {
      fail(matcher);
    }
  }

  /** Each match of an operand starts the next. */
  static final class FollowedBy extends Subexpression {
    FollowedBy(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void onMatch(EventMatcher matcher, Subexpression child, TaggedEvents events, boolean last) {
      if (child.place + 1 < pattern.operands().size()) {
        startOperand(matcher, child.place + 1, events);
      } else {
        match(matcher, events, firstChild == null);
      }
    }

    @Override
    void onFailure(EventMatcher matcher, Subexpression child) {
      if (firstChild == null) {
        fail(matcher);
      }
    }
  }

  /** {@code or}. It ends with the first operand that ends in a match. */
  static final class AnyOf extends Subexpression {
    AnyOf(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void start(EventMatcher matcher) {
      for (int operand = 0; operand < pattern.operands().size() && !ended; operand++) {
        startOperand(matcher, operand, beginning);
      }
    }

    @Override
    void onFailure(EventMatcher matcher, Subexpression child) {
      if (firstChild == null) {
        fail(matcher);
      }
    }
  }

  /** {@code not}. It matches as it starts, and fails once its operand ends in a match. */
  static final class Absence extends Subexpression {
    Absence(EventPattern pattern) {
      super(pattern);
    }

    @Override
    void start(EventMatcher matcher) {
      super.start(matcher);
      match(matcher, beginning, false);
    }

    @Override
    void onMatch(EventMatcher matcher, Subexpression child, TaggedEvents events, boolean last) {
      if (last) {
        fail(matcher);
      }
    }

    @Override
    void onFailure(EventMatcher matcher, Subexpression child) {}
  }

  /** {@code and}. A match of an operand is combined with each earlier match of the others. */
  static final class AllOf extends Subexpression {
    private static final long BYTES_PER_MATCH = 24;

    /** An operand's matches, latest first. */
    private static final class Kept {
      final TaggedEvents events;
      final @Nullable Kept earlier;

      Kept(TaggedEvents events, @Nullable Kept earlier) {
        this.events = events;
        this.earlier = earlier;
      }
    }

    private final @Nullable Kept[] kept;

    AllOf(EventPattern pattern) {
      super(pattern);
      kept = new Kept[pattern.operands().size()];
    }

    @Override
    void start(EventMatcher matcher) {
      for (int operand = 0; operand < kept.length && !ended; operand++) {
        startOperand(matcher, operand, beginning);
      }
    }

    @Override
    void onMatch(EventMatcher matcher, Subexpression child, TaggedEvents events, boolean last) {
      boolean complete = true;
      for (int operand = 0; operand < kept.length; operand++) {
        complete &= operand == child.place || kept[operand] != null;
      }
      boolean othersMayMatch = false;
      for (Subexpression other = firstChild; other != null; other = other.nextSibling) {
        othersMayMatch |= other.place != child.place && !(other instanceof Absence);
      }
      if (othersMayMatch || !complete) {
        keep(matcher, child.place, events);
      }
      if (complete) {
        combine(
            matcher, events, 0, child.place, !othersMayMatch && (last || child instanceof Absence));
      }
    }

    private void combine(
        EventMatcher matcher, TaggedEvents events, int operand, int given, boolean last) {
      if (operand == kept.length) {
        matcher.step();
        match(matcher, events, last);
      } else if (operand == given) {
        combine(matcher, events, operand + 1, given, last);
      } else {
        List<TaggedEvents> others = matchesOf(operand);
        for (int i = 0; i < others.size() && !ended; i++) {
          combine(
              matcher,
              events.with(others.get(i), beginning),
              operand + 1,
              given,
              last && i == others.size() - 1);
        }
      }
    }

    private void keep(EventMatcher matcher, int operand, TaggedEvents events) {
      kept[operand] = new Kept(events, kept[operand]);
      hold(matcher, BYTES_PER_MATCH + events.bytes - beginning.bytes);
    }

    /** Oldest first. */
    private List<TaggedEvents> matchesOf(int operand) {
      List<TaggedEvents> all = new ArrayList<>(1);
      for (Kept one = kept[operand]; one != null; one = one.earlier) {
        all.add(one.events);
      }
      Collections.reverse(all);
      return all;
    }

    @Override
    void write(IdentityHashMap<TaggedEvents, Integer> written, StateWriter state) {
      for (int operand = 0; operand < kept.length; operand++) {
        List<TaggedEvents> all = matchesOf(operand);
        state.writeInt(all.size());
        all.forEach(events -> events.write(written, state));
      }
    }

    @Override
    void read(EventMatcher matcher, List<TaggedEvents> restored, StateReader state) {
      for (int operand = 0; operand < kept.length; operand++) {
        for (int left = state.readInt(); left > 0; left--) {
          keep(matcher, operand, TaggedEvents.restore(restored, state));
        }
      }
    }
  }
}
