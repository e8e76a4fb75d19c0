package io.sluice.planner.runtime;

import io.sluice.core.batch.RowMemory;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.TextSearch;
import org.jspecify.annotations.Nullable;

/**
 * Text functions that count characters. Calcite's count UTF-16 units, and so cut an emoji in two.
 */
public final class Texts {
  /** The longest text that padding or repeating may make, so that one row cannot take the heap. */
  private static final long LONGEST = 16 << 20;

  private Texts() {}

  public static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** The characters at the positions, counted from 1, that lie in the text. */
  public static String substring(String text, int start, int count) {
    if (count < 0) {
      throw invalid("the length of a substring cannot be " + count);
    }
    return text.substring(offset(text, start - 1L), offset(text, start - 1L + count));
  }

  public static String rest(String text, int start) {
    return text.substring(offset(text, start - 1L));
  }

  public static String left(String text, int count) {
    return text.substring(0, offset(text, count));
  }

  public static String right(String text, int count) {
    return text.substring(offset(text, (long) length(text) - count));
  }

  /** The position of the first occurrence at or after {@code from}, or 0. */
  public static int position(String part, String text, int from) {
    if (from < 1) {
      throw invalid("a search starts at position 1 or later, not at " + from);
    }
    int found =
        from - 1 > length(text) ? -1 : TextSearch.indexOf(text, part, offset(text, from - 1L));
    return found < 0 ? 0 : text.codePointCount(0, found) + 1;
  }

  public static String overlay(String text, String replacement, int start, int count) {
    if (start < 1 || count < 0) {
      throw invalid("OVERLAY starts at position 1 or later, and replaces 0 characters or more");
    }
    return left(text, start - 1) + replacement + text.substring(offset(text, start - 1L + count));
  }

  public static String pad(String text, int length, String filling, boolean onLeft) {
    if (length < 0 || filling.isEmpty()) {
      throw invalid("padding needs a length of 0 or more, and some text to fill with");
    }
    int missing = length - length(text);
    if (missing <= 0) {
      return left(text, length);
    }
    String padding = left(repeat(filling, (missing - 1) / length(filling) + 1), missing);
    return onLeft ? padding + text : text + padding;
  }

  public static String repeat(String text, int times) {
    if ((long) times * text.length() > LONGEST) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED, "the text would be longer than " + LONGEST + " characters");
    }
    RowMemory.reserve((long) times * text.length());
    return text.repeat(Math.max(times, 0));
  }

  /** The part at a place counted from 0, or null if there is none. Empty text has no parts. */
  public static @Nullable String part(String text, String separator, int place) {
    if (place < 0 || text.isEmpty()) {
      return null;
    }
    int from = 0;
    for (int passed = 0; passed < place; passed++) {
      int end = find(text, separator, from);
      if (end < 0) {
        return null;
      }
      from = end + separator.length();
    }
    int end = find(text, separator, from);
    return text.substring(from, end < 0 ? text.length() : end);
  }

  /** An empty separator is found nowhere. */
  private static int find(String text, String separator, int from) {
    return separator.isEmpty() ? -1 : TextSearch.indexOf(text, separator, from);
  }

  /**
   * Where the text's first {@code characters} end, which is within the text whatever their number.
   */
  private static int offset(String text, long characters) {
    return text.offsetByCodePoints(0, (int) Math.max(0, Math.min(characters, length(text))));
  }

  private static SluiceException invalid(String problem) {
    return new SluiceException(ErrorCode.INVALID_VALUE, problem);
  }
}
