package io.sluice.planner.runtime;

import com.google.re2j.Pattern;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.YieldPoint;
import io.sluice.planner.regex.Regex;
import io.sluice.planner.regex.RegexSize;

/**
 * LIKE and SIMILAR TO. Calcite's own backtrack without bound, so that one row could hold a shared
 * thread for hours; these take time in proportion to text times pattern.
 */
public final class TextMatching {
  private static final int STEPS_BETWEEN_YIELDS = 1 << 16;

  private TextMatching() {}

  /** The escape is empty when there is none. */
  public static boolean like(String text, String pattern, String escape, boolean ignoreCase) {
    if (escape.length() > 1) {
      throw invalid("the ESCAPE of LIKE must be one character, not '" + escape + "'");
    }
    int textAt = 0;
    int patternAt = 0;
    // Where to go on after a mismatch: only the latest % ever needs to take more.
    int retryText = -1;
    int retryPattern = -1;
    long steps = 0;
    while (textAt < text.length() || patternAt < pattern.length()) {
      if (patternAt < pattern.length()) {
        boolean escaped = !escape.isEmpty() && pattern.startsWith(escape, patternAt);
        if (escaped && ++patternAt == pattern.length()) {
          throw invalid("the LIKE pattern '" + pattern + "' ends with its escape character");
        }
        int wanted = pattern.codePointAt(patternAt);
        patternAt += Character.charCount(wanted);
        if (wanted == '%' && !escaped) {
          retryText = textAt;
          retryPattern = patternAt;
          continue;
        }
        if (textAt < text.length()) {
          int found = text.codePointAt(textAt);
          if ((wanted == '_' && !escaped) || same(found, wanted, ignoreCase)) {
            textAt += Character.charCount(found);
            continue;
          }
        }
      }
      if (retryText < 0 || retryText == text.length()) {
        return false;
      }
      steps += textAt - retryText + 1;
      if (steps > STEPS_BETWEEN_YIELDS) {
        steps = 0;
        YieldPoint.current().pass();
      }
      retryText += Character.charCount(text.codePointAt(retryText));
      textAt = retryText;
      patternAt = retryPattern;
    }
    return true;
  }

  /** SIMILAR TO, which is a regular expression with LIKE's two wildcards. */
  public static boolean similar(String text, String pattern, String escape) {
    RegexSize.checkLength(pattern);
    StringBuilder regex = new StringBuilder("(?s)");
    boolean inClass = false;
    for (int i = 0; i < pattern.length(); i++) {
      char next = pattern.charAt(i);
      if (escape.indexOf(next) >= 0 && i + 1 < pattern.length()) {
        regex.append(Pattern.quote(pattern.substring(++i, i + 1)));
      } else if (inClass || "%_.^$\\".indexOf(next) < 0) {
        inClass = next == '[' || (inClass && next != ']');
        regex.append(next);
      } else {
        regex.append(next == '%' ? ".*" : next == '_' ? "." : "\\" + next);
      }
    }
    return Regex.of(regex.toString()).matches(text);
  }

  private static boolean same(int first, int second, boolean ignoreCase) {
    return first == second
        || (ignoreCase
            && Character.toLowerCase(Character.toUpperCase(first))
                == Character.toLowerCase(Character.toUpperCase(second)));
  }

  private static SluiceException invalid(String problem) {
    return new SluiceException(ErrorCode.INVALID_VALUE, problem);
  }
}
