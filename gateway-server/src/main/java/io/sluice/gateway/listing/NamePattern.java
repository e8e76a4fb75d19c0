package io.sluice.gateway.listing;

import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JDBC name pattern: {@code %} and {@code _} as in LIKE, with a backslash to escape them. */
final class NamePattern {
  private static final Pattern TOKEN = Pattern.compile("%+|\\\\[%_\\\\]|.", Pattern.DOTALL);

  private NamePattern() {}

  /** Matches as names are matched, without regard to case. No pattern matches every name. */
  static Predicate<String> of(@Nullable String pattern) {
    if (pattern == null || pattern.isEmpty()) {
      return name -> true;
    }
    // Each part between two % takes the first place that fits, so nothing is ever tried twice.
    StringBuilder regex = new StringBuilder("(?>");
    Matcher token = TOKEN.matcher(pattern);
    while (token.find()) {
      String text = token.group();
      if (text.startsWith("%")) {
        regex.append(")(?>.*?");
      } else if (text.equals("_")) {
        regex.append('.');
      } else {
        regex.append(
            Pattern.quote(text.length() > 1 && text.startsWith("\\") ? text.substring(1) : text));
      }
    }
    return Pattern.compile(
            regex + "\\z)", Pattern.DOTALL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
        .asMatchPredicate();
  }
}
