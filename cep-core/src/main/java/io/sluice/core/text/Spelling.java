package io.sluice.core.text;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Helps with a mistyped name. */
public final class Spelling {
  private Spelling() {}

  /** The candidate that the fewest single-letter edits reach, ignoring case. */
  public static Optional<String> nearest(String name, Collection<String> candidates) {
    String typed = name.toLowerCase(Locale.ROOT);
    return candidates.stream()
        .min(Comparator.comparingInt(known -> distance(typed, known.toLowerCase(Locale.ROOT))));
  }

  /** The nearest candidate, if it is near enough to be what was meant. */
  public static Optional<String> similar(String name, Collection<String> candidates) {
    return nearest(name, candidates)
        .filter(
            known ->
                distance(name.toLowerCase(Locale.ROOT), known.toLowerCase(Locale.ROOT))
                    <= 1 + name.length() / 4);
  }

  /** Whether one letter is added, dropped, changed or swapped with the next, ignoring case. */
  public static boolean isOneSlipFrom(String typed, String known) {
    return Math.abs(typed.length() - known.length()) <= 1
        && distance(typed.toLowerCase(Locale.ROOT), known.toLowerCase(Locale.ROOT)) == 1;
  }

  // One function is not worth a text library in the core.
  private static int distance(String from, String to) {
    int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
    int[] earlier = costs;
    for (int i = 1; i <= from.length(); i++) {
      int[] next = new int[costs.length];
      next[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replace = costs[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        next[j] = Math.min(replace, 1 + Math.min(costs[j], next[j - 1]));
        if (i > 1
            && j > 1
            && from.charAt(i - 1) == to.charAt(j - 2)
            && from.charAt(i - 2) == to.charAt(j - 1)) {
          next[j] = Math.min(next[j], 1 + earlier[j - 2]);
        }
      }
      earlier = costs;
      costs = next;
    }
    return costs[to.length()];
  }
}
