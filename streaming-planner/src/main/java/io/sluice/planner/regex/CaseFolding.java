package io.sluice.planner.regex;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses to ignore the case of nine old Cyrillic letters. Java knows their capitals and RE2's
 * tables do not, so its compiler would go round from letter to letter for ever.
 */
final class CaseFolding {
  private static final int FIRST = 0x1C80;
  private static final int LAST = 0x1C88;

  /** RE2 folds nothing in a range that has all letters. */
  private static final int FIRST_FOLDED = 'A';

  private static final int LAST_FOLDED = 0x1044F;

  private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[msU]*+i");
  private static final String LETTER =
      "(\\\\x\\{\\p{XDigit}++}|\\\\x\\p{XDigit}{2}|\\\\[0-7]{1,3}+|\\\\?+.)";
  private static final Pattern RANGE =
      Pattern.compile(LETTER + "(?:-" + LETTER + ")?", Pattern.DOTALL);

  private CaseFolding() {}

  static void check(String regex) {
    if (!IGNORES_CASE.matcher(regex).find()) {
      return;
    }
    for (int at = 0, next; at < regex.length(); at = next) {
      next = RegexSize.endOfToken(regex, at);
      checkToken(regex.substring(at, next));
    }
  }

  /** Only a class has ranges. */
  private static void checkToken(String token) {
    Matcher range = RANGE.matcher(token);
    // Each letter is tried as the start of a range, since what looks like one may be none.
    for (int from = 0; range.find(from); from = range.end(1)) {
      long low = codePoint(range.group(1));
      long high =
          range.group(2) == null || !token.startsWith("[")
              ? low
              : Math.max(low, codePoint(range.group(2)));
      if (low <= LAST && high >= FIRST && (low > FIRST_FOLDED || high < LAST_FOLDED)) {
        throw new SluiceException(
            ErrorCode.INVALID_VALUE,
            "a regular expression cannot ignore the case of U+1C80 to U+1C88; leave them out of it,"
                + " or compare LOWER of the text");
      }
    }
  }

  private static long codePoint(String letter) {
    if (letter.startsWith("\\x") && letter.length() > 2) {
      return new BigInteger(letter.replaceAll("[\\\\x{}]", ""), 16).longValue();
    }
    if (letter.length() > 1 && letter.charAt(0) == '\\') {

      return letter.matches("\\\\[0-7]+")
          ? Integer.parseInt(letter.substring(1), 8)
          : letter.codePointAt(1);
    }
    return letter.codePointAt(0);
  }
}
