package io.sluice.connectors.format.delimited;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where the columns of a table that spaces line up stand. A row that lacks a value and holds a
 * phrase has a word for each column, and only their places show that.
 */
final class ColumnSpans {
  private static final Pattern WORD = Pattern.compile("\\S+");

  /** One space that may be within a value. None is between two numbers. */
  private static final Pattern INNER_SPACE = Pattern.compile("[^\\s\\d] \\S|\\d [-+.\\d]*+[^\\s]");

  private final int[] starts;
  private final int[] ends;

  private ColumnSpans(int width) {
    starts = new int[width];
    ends = new int[width];
    Arrays.fill(starts, Integer.MAX_VALUE);
  }

  /**
   * By the header, which may be empty, and the rows with no phrase. Empty if they do not line up.
   */
  static Optional<ColumnSpans> of(String header, List<String> rows, int width) {
    ColumnSpans spans = new ColumnSpans(width);
    String names = Comments.withoutMark(header, ' ');
    spans.widenTo(" ".repeat(header.length() - names.length()) + names);
    rows.stream().filter(row -> !INNER_SPACE.matcher(row).find()).forEach(spans::widenTo);
    boolean linedUp =
        IntStream.range(1, width)
                .allMatch(
                    column ->
                        0 < spans.ends[column - 1]
                            && spans.ends[column - 1] <= spans.starts[column])
            && (names.strip().contains("  ")
                || 2 * rows.stream().filter(spans::isShifted).count() <= rows.size());
    return linedUp ? Optional.of(spans) : Optional.empty();
  }

  /** Whether the row may hold a phrase, and has a word outside the column that would take it. */
  boolean isShifted(String row) {
    List<MatchResult> words = INNER_SPACE.matcher(row).find() ? wordsOf(row) : List.of();
    return IntStream.range(0, words.size())
        .anyMatch(
            column ->
                words.get(column).end() <= starts[column]
                    || words.get(column).start() >= ends[column]);
  }

  private void widenTo(String row) {
    List<MatchResult> words = wordsOf(row);
    for (int column = 0; column < words.size(); column++) {
      starts[column] = Math.min(starts[column], words.get(column).start());
      ends[column] = Math.max(ends[column], words.get(column).end());
    }
  }

  /** None unless there is one for each column. */
  private List<MatchResult> wordsOf(String row) {
    List<MatchResult> words = WORD.matcher(row).results().limit(starts.length + 1L).toList();
    return words.size() == starts.length ? words : List.of();
  }
}
