package io.sluice.core.eventpattern;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operator of a pattern that has been started. It starts its operands as its children, hears of
 * their matches and failures, and tells its parent of its own. One that ends stops all below it.
 */
abstract class Subexpression {
  private static final long BYTES = 128;

  final EventPattern pattern;

  /** The events that the match had when this started. */
  TaggedEvents beginning = TaggedEvents.NONE;

  /** Which of its parent's operands it is. */
  int place;

  boolean ended;
  @Nullable Subexpression firstChild;
  @Nullable Subexpression nextSibling;

  @Nullable WaitQueue queue;
  @Nullable Subexpression ahead;
  @Nullable Subexpression behind;

  /** Its place in the order in which subexpressions began to wait. */
  long turn;

  /** When its timer fires, by its key's clock. */
  long due;

  private @Nullable Subexpression parent;
  private @Nullable Subexpression previousSibling;
  private long bytes;

  Subexpression(EventPattern pattern) {
    this.pattern = pattern;
  }

  /** Makes one that has yet to be started or restored. */
  static Subexpression of(EventPattern pattern, TaggedEvents beginning) {
    Subexpression made =
        switch (pattern.kind()) {
          case FILTER -> new Subexpressions.AwaitedEvent(pattern);
          case INTERVAL -> new Subexpressions.AwaitedTime(pattern);
          case WITHIN -> new Subexpressions.TimeGuard(pattern);
          case FOLLOWED_BY -> new Subexpressions.FollowedBy(pattern);
          case AND -> new Subexpressions.AllOf(pattern);
          case OR -> new Subexpressions.AnyOf(pattern);
          case NOT -> new Subexpressions.Absence(pattern);
          case EVERY -> new Repetitions.Every(pattern);
          case EVERY_DISTINCT -> new Repetitions.EveryDistinct(pattern);
          case REPEAT -> new Repetitions.Repeat(pattern);
        };
    made.beginning = beginning;
    return made;
  }

  void start(EventMatcher matcher) {
    startOperand(matcher, 0, beginning);
  }

  /** A child has matched; if that was its {@code last} match, it has ended. */
  void onMatch(EventMatcher matcher, Subexpression child, TaggedEvents events, boolean last) {
    match(matcher, events, last);
  }

  /** A child has ended, since it can match no more. */
  void onFailure(EventMatcher matcher, Subexpression child) {
    fail(matcher);
  }

  void onTimer(EventMatcher matcher) {}

  /** Saves what it has beside its children, which are saved before. */
  void write(IdentityHashMap<TaggedEvents, Integer> written, StateWriter state) {}

  void read(EventMatcher matcher, List<TaggedEvents> restored, StateReader state) {}

  final void startOperand(EventMatcher matcher, int operand, TaggedEvents events) {
    addChild(matcher, operand, events).start(matcher);
  }

  /** The newest child is the first. */
  final Subexpression addChild(EventMatcher matcher, int operand, TaggedEvents events) {
    Subexpression child = of(pattern.operands().get(operand), events);
    child.place = operand;
    child.parent = this;
    child.nextSibling = firstChild;
    if (firstChild != null) {
      firstChild.previousSibling = child;
    }
    firstChild = child;
    child.hold(matcher, BYTES + events.bytes - beginning.bytes);
    return child;
  }

  /** Oldest first. */
  final List<Subexpression> children() {
    List<Subexpression> children = new ArrayList<>();
    for (Subexpression child = firstChild; child != null; child = child.nextSibling) {
      children.add(child);
    }
    Collections.reverse(children);
    return children;
  }

  /** Counts memory, until this ends. */
  final void hold(EventMatcher matcher, long more) {
    bytes += more;
    matcher.bytes += more;
  }

  final void match(EventMatcher matcher, TaggedEvents events, boolean last) {
    if (ended) {
      return;
    }
    if (last) {
      end(matcher);
    }
    if (parent == null) {
      matcher.give(events);
    } else {
      parent.onMatch(matcher, this, events, last);
    }
  }

  final void fail(EventMatcher matcher) {
    end(matcher);
    if (parent != null) {
      parent.onFailure(matcher, this);
    }
  }

  /** Whether its parent would only start it again after each match. */
  final boolean isRestarted() {
    return parent instanceof Repetitions.Every;
  }

  final void end(EventMatcher matcher) {
    ended = true;
    while (firstChild != null) {
      firstChild.end(matcher);
    }
    matcher.stopWaiting(this);
    hold(matcher, -bytes);
    if (previousSibling != null) {
      previousSibling.nextSibling = nextSibling;
    } else if (parent != null) {
      parent.firstChild = nextSibling;
    }
    if (nextSibling != null) {
      nextSibling.previousSibling = previousSibling;
    }
    previousSibling = null;
    nextSibling = null;
  }
}
