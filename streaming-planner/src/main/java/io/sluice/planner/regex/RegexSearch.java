package io.sluice.planner.regex;

import io.sluice.core.batch.RowMemory;
import io.sluice.core.text.TextSearch;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * The calls of one program with one pattern. A {@link PlainPattern} is tried with Java's matcher,
 * which may read only a few times the text's length; beyond that, and for all others, RE2 answers.
 */
public final class RegexSearch {
  /** Longer texts are not held beyond their row. */
  private static final int LONGEST_REMEMBERED = 4096;

  private final ReadLimitedText limited = new ReadLimitedText();
  private Regex regex = Regex.of("");
  private @Nullable Matcher matcher;

  /** A query often tests a match and then selects it. */
  private @Nullable String lastText;

  private int lastGroup;
  private @Nullable String lastResult;

  public boolean contains(String text, String pattern) {
    return group(text, pattern, 0) != null;
  }

  /** The first group of the first match, or the whole match if the pattern has no group. */
  public @Nullable String extract(String text, String pattern) {
    use(pattern);
    return group(text, pattern, Math.min(regex.pattern.groupCount(), 1));
  }

  /** A group of the first match; null if there is none, or the group took no part in it. */
  public @Nullable String group(String text, String pattern, int group) {
    use(pattern);
    if (group == lastGroup && text.equals(lastText)) {
      return lastResult;
    }
    regex.requireGroup(group);
    String result = search(text, group);
    if (text.length() <= LONGEST_REMEMBERED) {
      lastText = text;
      lastGroup = group;
      lastResult = result;
    }
    return result;
  }

  public String replace(String text, String pattern, String replacement) {
    use(pattern);
    PlainPattern plain = regex.plain;
    return plain != null && TextSearch.indexOf(text, plain.literal(), 0) < 0
        ? text
        : regex.match(text, text.length(), linear -> replaceAll(linear, replacement));
  }

  private static String replaceAll(com.google.re2j.Matcher linear, String replacement) {
    long references = replacement.chars().filter(character -> character == '$').count();
    StringBuilder replaced = new StringBuilder();
    while (linear.find()) {
      RowMemory.reserve(
          replaced.length() + replacement.length() + references * (linear.end() - linear.start()));
      linear.appendReplacement(replaced, replacement);
    }
    return linear.appendTail(replaced).toString();
  }

  private void use(String pattern) {
    if (!regex.pattern.pattern().equals(pattern)) {
      regex = Regex.of(pattern);
      matcher = regex.plain == null ? null : regex.plain.pattern().matcher(limited);
      lastText = null;
    }
  }

  private @Nullable String search(String text, int group) {
    PlainPattern plain = regex.plain;
    if (plain != null && matcher != null) {
      int literalAt = TextSearch.indexOf(text, plain.literal(), 0);
      if (literalAt < 0) {
        return null;
      }
      try {
        limited.set(text);
        return matcher.find((int) Math.max(0, literalAt - plain.lead()))
            ? matcher.group(group)
            : null;
      } catch (ReadLimitedText.Exhausted e) {
        return searchLinearly(text, group);
      } finally {
        limited.set("");
      }
    }
    return searchLinearly(text, group);
  }

  private @Nullable String searchLinearly(String text, int group) {
    return regex.<@Nullable String>match(
        text, 1, linear -> linear.find() ? linear.group(group) : null);
  }
}
