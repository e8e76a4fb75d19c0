package io.sluice.core.convert;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** NaN and the infinities, as C, Python, Java and data loggers print them. */
public final class NonFinite {
  private static final Pattern SPELLING =
      Pattern.compile("[-+]?(nan|inf|infinity)", Pattern.CASE_INSENSITIVE);
  private static final Set<String> NAN = Set.of("nan", "-nan", "NaN", "NAN", "-NAN");

  private NonFinite() {}

  public static boolean isSpelled(String text) {
    return SPELLING.matcher(text).matches();
  }

  /** Whether the text is NaN even where a word could stand, as the name Nan is not. */
  public static boolean isNaN(String text) {
    return NAN.contains(text);
  }

  /** The value of a text that {@link #isSpelled}. */
  public static double parse(String text) {
    if (text.toLowerCase(Locale.ROOT).endsWith("nan")) {
      return Double.NaN;
    }
    return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
  }
}
