package io.sluice.core.text;

import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A quantity written as a whole number and a unit, such as {@code 500ms} or {@code 64MiB}. */
public enum Units {
  /** Counts milliseconds. */
  DURATION(Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L)),
  /** Counts bytes. */
  SIZE(Map.of("B", 1L, "KiB", 1L << 10, "MiB", 1L << 20, "GiB", 1L << 30));

  private static final Pattern QUANTITY = Pattern.compile("\\s*(-?\\d{1,18})\\s*([A-Za-z]*)\\s*");

  /** Far from overflow when a quantity is added to a timestamp. */
  private static final long LARGEST = 1L << 50;

  @SuppressWarnings("ImmutableEnumChecker") // Made by Map.of.
  private final Map<String, Long> factors;

  Units(Map<String, Long> factors) {
    this.factors = factors;
  }

  /** The quantity; empty when the text is not one. Only zero needs no unit. */
  public OptionalLong parse(String text) {
    Matcher matcher = QUANTITY.matcher(text);
    if (!matcher.matches()) {
      return OptionalLong.empty();
    }
    long number = Long.parseLong(matcher.group(1));
    if (number == 0 && matcher.group(2).isEmpty()) {
      return OptionalLong.of(0);
    }
    return factors.entrySet().stream()
        .filter(unit -> unit.getKey().equalsIgnoreCase(matcher.group(2)))
        .filter(unit -> Math.abs(number) <= LARGEST / unit.getValue())
        .mapToLong(unit -> number * unit.getValue())
        .findFirst();
  }

  /** Writes the quantity in the largest unit that keeps it exact. */
  public String format(long quantity) {
    Map.Entry<String, Long> unit =
        factors.entrySet().stream()
            .filter(
                entry -> quantity == 0 ? entry.getValue() == 1 : quantity % entry.getValue() == 0)
            .max(Map.Entry.comparingByValue())
            .orElseThrow();
    return quantity / unit.getValue() + unit.getKey();
  }
}
