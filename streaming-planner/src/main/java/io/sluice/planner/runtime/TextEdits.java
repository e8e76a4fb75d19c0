package io.sluice.planner.runtime;

import io.sluice.core.batch.RowMemory;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.Bytes;
import io.sluice.core.text.TextSearch;
import io.sluice.core.work.YieldPoint;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.calcite.avatica.util.ByteString;

/**
 * Text functions for which Calcite's code takes quadratic time or memory. These can be stopped, and
 * ask for room before they make a large value.
 */
public final class TextEdits {
  /** Java changes case in quadratic time where one letter becomes two. */
  private static final int CASE_PIECE = 1024;

  private static final long BYTES_PER_PART = ValueSizes.estimate("");

  private TextEdits() {}

  public static String inCase(String text, boolean upper) {
    if (text.length() <= CASE_PIECE) {
      return upper ? text.toUpperCase(Locale.ROOT) : text.toLowerCase(Locale.ROOT);
    }
    YieldPoint point = YieldPoint.current();
    StringBuilder changed = new StringBuilder(text.length());
    for (int from = 0, to; from < text.length(); from = to) {
      point.pass();
      to = endOfPiece(text, from);
      changed.append(inCase(text.substring(from, to), upper));
    }
    return changed.toString();
  }

  /** After a word if it can be, since a sigma's small form depends on its place in the word. */
  private static int endOfPiece(String text, int from) {
    int end = from + CASE_PIECE;
    if (end >= text.length()) {
      return text.length();
    }
    for (int at = end; at > from + CASE_PIECE / 2; at--) {
      if (text.charAt(at - 1) <= ' ') {
        return at;
      }
    }
    return Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end;
  }

  public static String replace(String text, String search, String replacement) {
    if (search.isEmpty()) {
      return text;
    }
    if ((long) text.length() * Math.max(search.length(), replacement.length())
        <= RowMemory.NOTABLE_BYTES) {
      return text.replace(search, replacement);
    }
    long length = text.length() + count(text, search) * (replacement.length() - search.length());
    RowMemory.reserve(length);
    StringBuilder replaced = new StringBuilder((int) length);
    int from = 0;
    for (int at; (at = TextSearch.indexOf(text, search, from)) >= 0; from = at + search.length()) {
      replaced.append(text, from, at).append(replacement);
    }
    return replaced.append(text, from, text.length()).toString();
  }

  /**
   * Gives each character of {@code from} that at its place in {@code to}, or none beyond its end.
   */
  public static String translate(String text, String from, String to) {
    YieldPoint point = YieldPoint.current();
    StringBuilder changed = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); ) {
      point.pass();
      int character = text.codePointAt(i);
      i += Character.charCount(character);
      int found = from.indexOf(character);
      if (found < 0) {
        changed.appendCodePoint(character);
      } else {
        int place = from.codePointCount(0, found);
        if (place < Texts.length(to)) {
          changed.appendCodePoint(to.codePointAt(to.offsetByCodePoints(0, place)));
        }
      }
    }
    return changed.toString();
  }

  /** Empty text has no parts, and an empty separator is found nowhere. */
  public static List<String> split(String text, String separator) {
    if (text.isEmpty() || separator.isEmpty()) {
      return text.isEmpty() ? List.of() : List.of(text);
    }
    if (text.length() * BYTES_PER_PART > RowMemory.NOTABLE_BYTES) {
      RowMemory.reserve(text.length() + count(text, separator) * BYTES_PER_PART);
    }
    List<String> parts = new ArrayList<>();
    int from = 0;
    for (int at;
        (at = TextSearch.indexOf(text, separator, from)) >= 0;
        from = at + separator.length()) {
      parts.add(text.substring(from, at));
    }
    parts.add(text.substring(from));
    return parts;
  }

  /** As {@link #split}, of what {@link #latin1} gave. */
  public static List<Bytes> splitBytes(String bytes, String separator) {
    return split(bytes, separator).stream()
        .map(part -> Bytes.wrap(part.getBytes(StandardCharsets.ISO_8859_1)))
        .toList();
  }

  /** The part at a place counted from 1, or if negative from the end; empty if there is none. */
  public static String splitPart(String text, String separator, int place) {
    long parts = place < 0 && !separator.isEmpty() ? count(text, separator) + 1 : 1;
    long index = place < 0 ? parts + place : place - 1;
    return index < 0
        ? ""
        : Objects.requireNonNullElse(Texts.part(text, separator, (int) index), "");
  }

  /** A character for each byte, so that bytes can be searched as text is. */
  public static String latin1(ByteString bytes) {
    return new String(bytes.getBytes(), StandardCharsets.ISO_8859_1);
  }

  private static long count(String text, String part) {
    long count = 0;
    for (int at = TextSearch.indexOf(text, part, 0);
        at >= 0;
        at = TextSearch.indexOf(text, part, at + part.length())) {
      count++;
    }
    return count;
  }

  /** INITCAP. Calcite's takes every letter beyond ASCII for the end of a word. */
  public static String capitalized(String text) {
    StringBuilder result = new StringBuilder(text.length());
    boolean inWord = false;
    for (int index = 0; index < text.length(); ) {
      int next = text.codePointAt(index);
      result.appendCodePoint(inWord ? Character.toLowerCase(next) : Character.toTitleCase(next));
      inWord =
          Character.isLetterOrDigit(next)
              || (inWord && Character.getType(next) == Character.NON_SPACING_MARK);
      index += Character.charCount(next);
    }
    return result.toString();
  }
}
