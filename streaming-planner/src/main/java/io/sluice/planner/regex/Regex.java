package io.sluice.planner.regex;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A compiled regular expression in RE2's syntax. Immutable. */
public final class Regex {
  private static final int CACHED_STEPS = 400_000;
  private static final int STEPS_PER_ENTRY = 200;

  /** A match of at most so many steps needs no yield point. */
  private static final long QUICK_STEPS = 1 << 20;

  private static final Cache<String, Regex> COMPILED =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(CACHED_STEPS)
          .weigher((String text, Regex regex) -> STEPS_PER_ENTRY + text.length() + regex.steps)
          .build();

  final Pattern pattern;
  final @Nullable PlainPattern plain;

  private final int steps;

  private Regex(String regex) {
    steps = RegexSize.of(regex);
    CaseFolding.check(regex);
    pattern = Pattern.compile(regex);
    plain = PlainPattern.of(regex).orElse(null);
  }

  public static Regex of(String regex) {
    try {
      // Not under the cache's lock, for which other queries would wait.
      Regex compiled = COMPILED.getIfPresent(regex);
      if (compiled == null) {
        compiled = new Regex(regex);
        COMPILED.put(regex, compiled);
      }
      return compiled;
    } catch (StackOverflowError e) {
      throw RegexSize.tooLarge();
    } catch (PatternSyntaxException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "'" + regex + "' is not a regular expression in RE2 syntax: " + e.getDescription());
    }
  }

  public boolean matches(String text) {
    return match(text, 1, Matcher::matches);
  }

  /** What is read from a matcher, which may pass over the text so many times. */
  <T extends @Nullable Object> T match(String text, long passes, Function<Matcher, T> reading) {
    boolean quick = (double) passes * text.length() * steps <= QUICK_STEPS;
    try {
      return reading.apply(pattern.matcher(quick ? text : new YieldingText(text)));
    } catch (StackOverflowError e) {
      // RE2 follows a chain of optional parts by recursion.
      throw RegexSize.tooLarge();
    }
  }

  public void requireGroup(int group) {
    if (group < 0 || group > pattern.groupCount()) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "'%s' has no group %d; the whole match is 0, and its last group is %d"
              .formatted(pattern.pattern(), group, pattern.groupCount()));
    }
  }
}
