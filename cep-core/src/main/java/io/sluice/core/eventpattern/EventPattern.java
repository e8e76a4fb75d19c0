package io.sluice.core.eventpattern;

import java.io.Serializable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An operator of a pattern, with its operands.
 *
 * @param number that of a filter among the filters, or of a timed operator among those
 * @param millis the period of a timed operator, or {@link #UNBOUNDED}
 * @param least how often a repetition must match
 * @param most how often it may, or {@link #UNBOUNDED}
 */
public record EventPattern(
    Kind kind, List<EventPattern> operands, int number, long millis, long least, long most)
    implements Serializable {
  public static final long UNBOUNDED = Long.MAX_VALUE;

  /** The operators. The second operand of a {@code REPEAT}, if it has one, is its UNTIL. */
  public enum Kind {
    FILTER,
    INTERVAL,
    WITHIN,
    FOLLOWED_BY,
    AND,
    OR,
    NOT,
    EVERY,
    EVERY_DISTINCT,
    REPEAT
  }

  public static EventPattern of(Kind kind, List<EventPattern> operands) {
    return new EventPattern(kind, operands, 0, UNBOUNDED, 0, UNBOUNDED);
  }

  public static EventPattern numbered(
      Kind kind, List<EventPattern> operands, int number, long millis) {
    return new EventPattern(kind, operands, number, millis, 0, UNBOUNDED);
  }

  /** Whether it matches as it starts, with no event and no time. */
  public boolean startsTrue() {
    return switch (kind) {
      case NOT -> true;
      case OR -> operands.stream().anyMatch(EventPattern::startsTrue);
      case FOLLOWED_BY, AND, WITHIN -> operands.stream().allMatch(EventPattern::startsTrue);
      case FILTER, INTERVAL, EVERY, EVERY_DISTINCT, REPEAT -> false;
    };
  }

  /** Whether each event of the first filter starts a partial match that no other one affects. */
  public boolean startsAtEveryEvent() {
    EventPattern first = kind == Kind.FOLLOWED_BY ? operands.get(0) : this;
    return first.kind == Kind.FOLLOWED_BY
        ? first.startsAtEveryEvent()
        : first.kind == Kind.EVERY && first.operands.get(0).kind == Kind.FILTER;
  }

  /** The filters in the order in which they get an event: those that end something come first. */
  int[] filterOrder() {
    return Stream.concat(filters(true), filters(false))
        .distinct()
        .mapToInt(EventPattern::number)
        .toArray();
  }

  private Stream<EventPattern> filters(boolean onlyEnding) {
    if (kind == Kind.FILTER) {
      return onlyEnding ? Stream.empty() : Stream.of(this);
    }
    // An UNTIL comes before all that it ends, other UNTILs too.
    return IntStream.range(0, operands.size())
        .mapToObj(place -> kind == Kind.REPEAT ? operands.size() - 1 - place : place)
        .flatMap(
            place ->
                operands
                    .get(place)
                    .filters(
                        onlyEnding && kind != Kind.NOT && !(kind == Kind.REPEAT && place == 1)));
  }

  /** Whether timers alone may restart a part of it more than so many times. */
  boolean mayRunOnTimeAlone(long restarts) {
    boolean endless =
        kind == Kind.EVERY
            || kind == Kind.EVERY_DISTINCT
            || (kind == Kind.REPEAT && most > restarts);
    return (endless && operands.get(0).timerCount() > 0)
        || operands.stream().anyMatch(operand -> operand.mayRunOnTimeAlone(restarts));
  }

  int timerCount() {
    boolean timed = kind == Kind.INTERVAL || kind == Kind.WITHIN || kind == Kind.EVERY_DISTINCT;
    return (timed ? 1 : 0) + operands.stream().mapToInt(EventPattern::timerCount).sum();
  }

  /** The pattern with the given names for its filters. */
  String spell(IntFunction<String> filters) {
    List<String> parts = operands.stream().map(operand -> operand.spell(filters)).toList();
    return switch (kind) {
      case FILTER -> filters.apply(number);
      case INTERVAL -> "timer:interval(" + millis + " msec)";
      case WITHIN -> "(" + parts.get(0) + " where timer:within(" + millis + " msec))";
      case FOLLOWED_BY -> "(" + String.join(" -> ", parts) + ")";
      case AND -> "(" + String.join(" and ", parts) + ")";
      case OR -> "(" + String.join(" or ", parts) + ")";
      case NOT -> "(not " + parts.get(0) + ")";
      case EVERY -> "(every " + parts.get(0) + ")";
      case EVERY_DISTINCT ->
          "(every-distinct"
              + (millis == UNBOUNDED ? " " : "(" + millis + " msec) ")
              + parts.get(0)
              + ")";
      case REPEAT ->
          "(["
              + least
              + ":"
              + (most == UNBOUNDED ? "" : most)
              + "] "
              + String.join(" until ", parts)
              + ")";
    };
  }
}
