package io.sluice.planner.regex;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import org.jspecify.annotations.Nullable;

/** A compiled regular expression in RE2's syntax. Immutable. */
public final class Regex {
  private static final Cache<String, Regex> COMPILED =
      CacheBuilder.newBuilder().maximumSize(1000).build();

  final Pattern pattern;
  final @Nullable PlainPattern plain;

  private Regex(String regex) {
    pattern = Pattern.compile(regex);
    plain = PlainPattern.of(regex).orElse(null);
  }

  public static Regex of(String regex) {
    try {
      return COMPILED.asMap().computeIfAbsent(regex, Regex::new);
    } catch (PatternSyntaxException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "'" + regex + "' is not a regular expression in RE2 syntax: " + e.getDescription());
    }
  }

  public boolean matches(String text) {
    return pattern.matches(text);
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
