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

  // The core has no dependencies, so this cannot come from a text library.
  private static int distance(String from, String to) {
    int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = costs[0];
      costs[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replace, 1 + Math.min(costs[j], costs[j - 1]));
      }
    }
    return costs[to.length()];
  }
}
