package io.sluice.core.text;

import io.sluice.core.work.YieldPoint;

/**
 * Finds a text in another. {@link String#indexOf} can take the product of their lengths, with no
 * stop.
 */
public final class TextSearch {
  private static final int SHORT = 16;
  private static final long QUICK_STEPS = 1 << 24;

  private TextSearch() {}

  /** As {@link String#indexOf(String, int)}. */
  public static int indexOf(String text, String part, int from) {
    if (part.length() == 1) {
      return text.indexOf(part.charAt(0), from);
    }
    if (part.length() <= SHORT || (long) text.length() * part.length() <= QUICK_STEPS) {
      return text.indexOf(part, from);
    }
    YieldPoint point = YieldPoint.current();
    String head = part.substring(0, SHORT);
    int at = text.indexOf(head, from);
    while (at >= 0 && !text.startsWith(part, at)) {
      point.pass();
      at = text.indexOf(head, at + 1);
    }
    return at;
  }
}
