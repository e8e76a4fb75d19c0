package io.sluice.benchmarks.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A seeded event pattern over the streams S0 and S1. Esper leaves open in which order the filters
 * of one event run, so where that could matter each filter takes a kind of event of its own.
 */
final class RandomPattern {
  static final int KINDS = 6;

  final String text;
  final List<String> columns = new ArrayList<>();

  private final Random random;
  private int filters;

  /** A part, and the tags that later filters can read. */
  private record Part(String text, List<String> tags) {}

  RandomPattern(Random random) {
    this.random = random;
    text =
        switch (random.nextInt(6)) {
          case 0 -> overlapping();
          case 1, 2 -> {
            Part first = filter(List.of(), false);
            yield "every " + first.text + " -> " + part(2, first.tags, false, true).text;
          }
          case 3 -> "every " + part(3, List.of(), false, false).text;
          default -> part(3, List.of(), false, true).text;
        };
  }

  /** Sequences in which any event may be taken by several filters. */
  private String overlapping() {
    columns.addAll(List.of("a.id", "b.id"));
    String key =
        pick("k = a.k", "v > a.v", "k = a.k and v <> a.v", "v = a.v + 1, k = a.k", "v = a.k");
    return pick(
            "every a=S0 -> b=S0(%1$s)",
            "every a=S0 -> b=S0(k = a.k) where timer:within(%2$s)",
            "every a=S0 -> (timer:interval(%2$s) and not b=S1(k = a.k))",
            "every a=S0 -> every b=S0(%1$s)",
            "every a=S0 -> b=S0(%1$s) -> S1(k = b.k) where timer:within(%2$s)",
            "every a=S0(v > 0) -> (timer:interval(%2$s) and not S0(%1$s)) -> b=S1(k = a.k)",
            "every (a=S0 -> b=S0(%1$s) where timer:within(%2$s))")
        .formatted(key, period());
  }

  /** Only where it {@code mayRecur}, since EVERY inside EVERY doubles the matches at each event. */
  private Part part(int depth, List<String> earlier, boolean repeated, boolean mayRecur) {
    if (depth == 0 || filters >= KINDS - 2) {
      return filters >= KINDS || random.nextInt(8) == 0
          ? new Part("(timer:interval(" + period() + "))", List.of())
          : filter(earlier, repeated);
    }
    int kind = random.nextInt(mayRecur ? 11 : 8);
    if (kind == 6 || kind == 7) {
      return repeat(depth, earlier, repeated);
    }
    Part left = part(depth - 1, earlier, repeated, mayRecur && kind < 8);
    if (kind >= 8) {
      String keys =
          left.tags.isEmpty() || kind < 10
              ? ""
              : "-distinct(" + left.tags.get(0) + ".v" + pick("", ", " + period()) + ")";
      return new Part("(every" + keys + " " + left.text + ")", left.tags);
    }
    // Esper's timer outlives an operand that fails, and then throws or starts an EVERY twice.
    if (kind == 5 && mayFail(left.text)) {
      return left;
    }
    if (kind == 5) {
      return new Part("(" + left.text + " where timer:within(" + period() + "))", left.tags);
    }
    if (kind == 4) {
      int shown = columns.size();
      String absent = part(depth - 1, earlier, repeated, false).text;
      columns.subList(shown, columns.size()).clear();
      return new Part("(" + left.text + " and not " + absent + ")", left.tags);
    }
    Part right = part(depth - 1, kind < 2 ? both(earlier, left.tags) : earlier, repeated, mayRecur);
    return new Part(
        "(" + left.text + List.of(" -> ", " -> ", " and ", " or ").get(kind) + right.text + ")",
        both(left.tags, right.tags));
  }

  private Part repeat(int depth, List<String> earlier, boolean repeated) {
    int shown = columns.size();
    String body = part(depth - 1, earlier, true, false).text;
    // Where a timer can stand in for an event, Esper's arrays keep the events of earlier matches.
    if (body.contains("interval") && body.contains(" or ")) {
      columns.subList(shown, columns.size()).clear();
    }
    // When one side of an UNTIL fails, Esper leaves the other running. If that ends too, an EVERY
    // above is started twice, and gives each later match twice.
    if (random.nextBoolean() || mayFail(body)) {
      return new Part("([2] " + body + ")", List.of());
    }
    Part until = part(depth - 1, earlier, repeated, false);
    // Where a timer alone ends a repetition, Esper's arrays keep the events of earlier matches.
    if (until.text.contains("interval")) {
      until = new Part("(" + until.text + " -> S0(kind = " + KINDS + "))", until.tags);
    }
    return new Part(
        "(" + pick("", "[1:] ", "[:2] ", "[1:3] ", "[2] ") + body + " until " + until.text + ")",
        until.tags);
  }

  private Part filter(List<String> earlier, boolean repeated) {
    String tag = "t" + filters;
    String condition = "kind = " + filters;
    if (!earlier.isEmpty()) {
      condition +=
          pick("", ", k = %s.k", ", k = %s.k", " and v >= coalesce(%s.v, 2)")
              .formatted(earlier.get(random.nextInt(earlier.size())));
    }
    columns.addAll(repeated ? List.of(tag + "[0].id", tag + "[1].id") : List.of(tag + ".id"));
    return new Part(
        "(%s=S%d(%s))".formatted(tag, filters++ % 2, condition),
        repeated ? List.of() : List.of(tag));
  }

  private static boolean mayFail(String part) {
    return part.matches(".*(not|within|until).*");
  }

  private String period() {
    return (10 + 10 * random.nextInt(20)) + " msec";
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static List<String> both(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
