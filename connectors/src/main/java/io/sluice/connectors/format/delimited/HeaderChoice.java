package io.sluice.connectors.format.delimited;

import io.sluice.connectors.format.delimited.Records.RowText;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Tells a table's header from a title above it that has as many cells, and from its first event.
 */
final class HeaderChoice {
  private static final Pattern NAME = Pattern.compile("#|(?!#).*\\p{L}.*", Pattern.DOTALL);

  private static final Pattern FAILED_READING =
      Pattern.compile(
          "(?i)err(or)?|none|missing|bad|invalid|fail(ed)?|fault|offline|unknown|unavailable");

  /** How programs spell a column's name, and people no title. */
  private static final Pattern IDENTIFIER = Pattern.compile("([a-z]\\w*)?");

  private final List<RowText> sample;
  private final FileLayout.Reading reading;
  private final List<List<String>> rows;
  private final int width;

  HeaderChoice(List<RowText> sample, FileLayout.Reading reading) {
    this.sample = sample;
    this.reading = reading;
    this.rows = reading.rows();
    this.width = reading.widest();
  }

  /** The first full row, unless it shows that it is a title and a later row heads the values. */
  FileLayout choose() {
    List<Integer> full = reading.fullRows();
    int first = reading.firstFull();
    ValueColumns values = reading.valuesFrom(first + 1);
    for (int place = 1; place < full.size(); place++) {
      int above = full.get(place - 1);
      int next = full.get(place);
      boolean titled = isTitle(above, values);
      if (mayBeHeader(next)
          && !(isTitle(next, values)
              && place + 1 < full.size()
              && mayBeHeader(full.get(place + 1)))) {
        ValueColumns below = reading.valuesFrom(next + 1);
        if (!below.isHeadedBy(rows.get(next))) {
          return titled && below.columns().isEmpty()
              ? firstOrRival(first, next, below)
              : headedBy(first);
        }
        long noNames =
            below
                .cellsOf(rows.get(next))
                .filter(FAILED_READING.asMatchPredicate().or(ValueColumns::isUnit))
                .count();
        if (noNames > 0 && (!titled || 2 * noNames >= below.columns().size())) {
          break;
        }
        boolean unitsFollow = next + 1 < rows.size() && below.hasUnitsIn(rows.get(next + 1));
        return titled
                || (isSetApart(above, next) && !isSetApart(next, next + 1))
                || (unitsFollow && rows.get(above).size() != rows.get(next).size())
            ? layout(next, OptionalInt.empty())
            : firstOrRival(first, next, below);
      }
      if (!titled || !isTitle(next, values)) {
        break;
      }
    }
    return headedBy(first);
  }

  /** A word in the only column of numbers is too weak a sign to doubt a header of identifiers. */
  private FileLayout firstOrRival(int first, int rival, ValueColumns below) {
    return below.columns().size() <= 1
            && rows.get(first).stream().allMatch(IDENTIFIER.asMatchPredicate())
        ? headedBy(first)
        : layout(first, OptionalInt.of(rival));
  }

  /** Above a table of text, nothing but their look tells names in a comment from a note. */
  private FileLayout headedBy(int first) {
    int above = first - 1;
    if (above < 0
        || !Comments.isMarked(sample.get(above).text())
        || !reading.valuesFrom(first).columns().isEmpty()) {
      return layout(first, OptionalInt.empty());
    }
    List<String> names = FileLayout.names(sample.get(above).text(), reading.delimiter());
    if (names.size() != rows.get(first).size()
        || !areNames(names)
        || names.equals(rows.get(first))) {
      return layout(first, OptionalInt.empty());
    }
    if (recurs(first)) {
      return layout(above, OptionalInt.empty());
    }
    return layout(first, isProse(above, names) ? OptionalInt.empty() : OptionalInt.of(above));
  }

  /**
   * Whether it leaves a column unnamed, has a date or a number among words, or reads as a sentence.
   */
  private boolean isTitle(int index, ValueColumns values) {
    List<String> row = rows.get(index);
    // The first column may be an index with no name.
    return !values.areFilledBy(row)
        && (row.stream().limit(width).skip(1).anyMatch(String::isBlank)
            || row.stream().anyMatch(ValueColumns::isValue)
            || isProse(index, row));
  }

  /** Whether spaces follow its delimiters, as in no event, and stand within its cells. */
  private boolean isProse(int index, List<String> cells) {
    String text = sample.get(index).text();
    String padding = reading.delimiter() + " ";
    return text.contains(padding)
        && !text.contains("\"")
        && cells.stream().anyMatch(cell -> cell.strip().contains(" "))
        && !sample.get(sample.size() - 1).text().contains(padding);
  }

  private boolean mayBeHeader(int index) {
    return Cells.width(rows.get(index)) >= width && areNames(rows.get(index)) && !recurs(index);
  }

  /** Unlike a name, an event's text may come again in its column. */
  private boolean recurs(int index) {
    List<String> row = rows.get(index);
    return rows.stream()
        .skip(index + 1L)
        .filter(other -> !other.equals(row))
        .anyMatch(
            other ->
                IntStream.range(0, Math.min(row.size(), other.size()))
                    .anyMatch(
                        column ->
                            !row.get(column).isBlank()
                                && other.get(column).equals(row.get(column))));
  }

  private static boolean areNames(List<String> row) {
    List<String> names =
        row.stream().limit(Cells.width(row)).map(String::strip).dropWhile(String::isEmpty).toList();
    return names.size() > 1
        && Headers.repeated(names).isEmpty()
        && names.stream()
            .allMatch(name -> ValueColumns.isWord(name) && NAME.matcher(name).matches());
  }

  /** Whether a blank line or an empty row lies between two rows. */
  private boolean isSetApart(int above, int below) {
    return below < sample.size()
        && (sample.get(below).line() - sample.get(above).line()
                > sample.subList(above, below).stream()
                    .mapToLong(row -> row.text().lines().count())
                    .sum()
            || IntStream.range(above + 1, below)
                .anyMatch(
                    index ->
                        rows.get(index).isEmpty() && !Comments.isMarked(sample.get(index).text())));
  }

  private FileLayout layout(int header, OptionalInt rival) {
    return new FileLayout(reading.delimiter(), header, rival);
  }
}
