package io.sluice.planner.regex;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Estimates the program of a regular expression before RE2 compiles it, which writes each counted
 * repetition out, has no limit of its own and cannot be stopped.
 */
public final class RegexSize {
  private static final int LONGEST = 50_000;
  private static final int MOST_STEPS = 100_000;
  private static final int DEEPEST = 200;

  /** While it matches, each step may hold the bounds of every group. */
  private static final long MOST_BOUNDS = 4_000_000;

  /**
   * A Unicode class has hundreds of ranges, and to ignore case each letter of a range is looked up.
   */
  private static final int STEPS_OF_WIDE_CLASS = 100;

  private static final java.util.regex.Pattern COUNT =
      java.util.regex.Pattern.compile("\\{(\\d{1,4})(?:,(\\d{0,4}))?}");

  private RegexSize() {}

  public static void checkLength(String regex) {
    if (regex.length() > LONGEST) {
      throw tooLarge();
    }
  }

  /** About how many steps the program has. Throws if they are too many. */
  static int of(String regex) {
    checkLength(regex);
    java.util.regex.Matcher count = COUNT.matcher(regex);
    Deque<Long> before = new ArrayDeque<>();
    long steps = 1;
    long last = 0;
    long groups = 0;
    long classSteps = 0;
    for (int at = 0, next; at < regex.length(); at = next) {
      next = endOfToken(regex, at);
      char first = regex.charAt(at);
      if (first == '(') {
        groups += regex.startsWith("(?:", at) ? 0 : 1;
        before.push(steps);
        steps += 2;
      } else if (first == ')' && !before.isEmpty()) {
        last = steps - before.pop();
      } else if (first == '{' && count.region(at, regex.length()).lookingAt()) {
        String most =
            count.group(2) == null || count.group(2).isEmpty() ? count.group(1) : count.group(2);
        long repeated = (last + 1) * Math.max(1, Integer.parseInt(most));
        steps += repeated - last;
        last = repeated;
        next = count.end();
      } else {
        boolean quotes = regex.startsWith("\\Q", at);
        last = 1;
        steps += quotes ? next - at : 1;
        classSteps +=
            quotes || next - at < 2 ? 0 : STEPS_OF_WIDE_CLASS * wideParts(regex, at, next);
      }
      if (steps + classSteps > MOST_STEPS || before.size() > DEEPEST) {
        throw tooLarge();
      }
    }
    if (steps * groups > MOST_BOUNDS) {
      throw tooLarge();
    }
    return (int) (steps + classSteps);
  }

  /** Where a character, an escape, a quotation or a class ends. */
  static int endOfToken(String regex, int from) {
    if (regex.startsWith("\\Q", from)) {
      return after(regex, "\\E", from);
    }
    if (regex.charAt(from) == '\\') {
      boolean braced =
          regex.startsWith("{", from + 2) && "pPx".indexOf(regex.charAt(from + 1)) >= 0;
      return braced ? after(regex, "}", from) : Math.min(from + 2, regex.length());
    }
    if (regex.charAt(from) != '[') {
      return from + 1;
    }
    int first = from + (regex.startsWith("[^", from) ? 2 : 1);
    int at = first;
    while (at < regex.length() && (at == first || regex.charAt(at) != ']')) {
      int name = regex.startsWith("[:", at) ? regex.indexOf(":]", at) : -1;
      at = name >= 0 ? name + 2 : at + (regex.charAt(at) == '\\' ? 2 : 1);
    }
    return Math.min(at + 1, regex.length());
  }

  private static int after(String regex, String end, int from) {
    int at = regex.indexOf(end, from);
    return at < 0 ? regex.length() : at + end.length();
  }

  private static long wideParts(String regex, int from, int to) {
    long parts = 0;
    for (int at = from; at + 1 < to; at++) {
      char next = regex.charAt(at + 1);
      if (regex.charAt(at) == '\\') {
        parts += next == 'p' || next == 'P' ? 1 : 0;
      } else if (regex.charAt(at) == '-') {
        parts += next > 0xFF || regex.startsWith("\\x{", at + 1) ? 5 : 0;
      }
    }
    return parts;
  }

  static SluiceException tooLarge() {
    return new SluiceException(
        ErrorCode.LIMIT_EXCEEDED,
        "the regular expression is too large: it may have %,d characters, %,d with its repetitions written out, fewer if it has many groups, and brackets %d deep"
            .formatted(LONGEST, MOST_STEPS, DEEPEST));
  }
}
