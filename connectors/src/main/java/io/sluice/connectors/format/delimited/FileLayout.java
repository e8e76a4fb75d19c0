package io.sluice.connectors.format.delimited;

import io.sluice.connectors.format.delimited.Records.RowText;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the first rows of a file show about it.
 *
 * @param firstRow the index of the header, or of the first event if the file has no header
 * @param rival the index of another row that may as well be the header
 */
record FileLayout(char delimiter, int firstRow, OptionalInt rival) {
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+([.,]\\d+)?");
  private static final Pattern OTHER_DELIMITER = Pattern.compile("[;\\t|]|(?<!\\d),|,(?!\\d)");

  /** The rows as one delimiter cuts them. A comment has no cells, unless all rows look like one. */
  record Reading(char delimiter, List<List<String>> rows) {
    /** The commonest number of cells; the larger where two are as common. */
    int usualSize() {
      Map<Integer, Long> counts =
          rows.stream()
              .filter(row -> !row.isEmpty())
              .collect(Collectors.groupingBy(List::size, Collectors.counting()));
      return counts.keySet().stream()
          .max(
              Comparator.<Integer, Long>comparing(size -> counts.getOrDefault(size, 0L))
                  .thenComparing(size -> size))
          .orElse(0);
    }

    long agreement() {
      int usual = usualSize();
      return usual < 2 ? 0 : rows.stream().filter(row -> row.size() == usual).count();
    }

    /** The size of the last row that is more than a note. */
    int lastSize() {
      return rows.stream().mapToInt(List::size).filter(size -> size > 1).reduce(0, (a, b) -> b);
    }

    ValueColumns valuesFrom(int index) {
      return ValueColumns.of(rows.subList(index, rows.size()));
    }

    /** The first row of that size, if it is all names and has values below it. */
    Optional<FileLayout> tableOf(int size) {
      int index = rows.stream().map(List::size).toList().indexOf(size);
      return index >= 0
              && isNames(rows.get(index))
              && ValueColumns.of(
                      rows.stream().skip(index + 1L).filter(row -> row.size() == size).toList())
                  .isHeadedBy(rows.get(index))
          ? Optional.of(new FileLayout(delimiter, index))
          : Optional.empty();
    }

    /**
     * The table below a preamble that has values: a shorter table of another width, or pairs of a
     * name and a setting above a table of times. Its rows begin with values, as those of a summary
     * do not.
     */
    Optional<FileLayout> tableBelow(int first) {
      List<List<String>> above = new ArrayList<>();
      int index = first;
      for (boolean values = false; index < rows.size(); index++) {
        List<String> row = rows.get(index);
        if (values && isNames(row)) {
          break;
        }
        values |= row.stream().anyMatch(ValueColumns::isValue);
        if (row.size() > 1) {
          above.add(row);
        }
      }
      List<List<String>> below =
          rows.stream().skip(index + 1L).filter(row -> row.size() > 1).toList();
      if (below.size() < 2) {
        return Optional.empty();
      }
      List<String> names = rows.get(index);
      Predicate<List<String>> fits = row -> row.size() == names.size();
      Predicate<List<String>> beginsWithValue = row -> ValueColumns.isValue(row.get(0));
      boolean otherWidth = above.stream().noneMatch(fits) && below.size() >= above.size();
      boolean ofSettings =
          above.stream().allMatch(beginsWithValue.negate().and(row -> Cells.width(row) <= 2))
              && below.stream().noneMatch(row -> NUMBER.matcher(row.get(0).strip()).matches());
      return (otherWidth || ofSettings)
              && below.stream().allMatch(fits.and(beginsWithValue))
              && ValueColumns.of(below).isHeadedBy(names)
          ? Optional.of(new FileLayout(delimiter, index))
          : Optional.empty();
    }

    private static boolean isNames(List<String> row) {
      return row.size() > 1
          && row.stream().noneMatch(name -> name.isBlank() || ValueColumns.isValue(name));
    }

    /** The rows that mostly fill the usual shape. */
    List<Integer> fullRows() {
      int usual = usualSize();
      int widest = widest();
      return IntStream.range(0, rows.size())
          .filter(
              index -> {
                List<String> row = rows.get(index);
                long filled = row.stream().filter(cell -> !cell.isBlank()).count();
                boolean spansTable = row.size() >= widest && Cells.width(row) >= widest;
                return filled > 0
                    && (spansTable || (row.size() >= usual && 2 * filled > widest + 1));
              })
          .boxed()
          .toList();
    }

    int firstFull() {
      return fullRows().stream().findFirst().orElse(0);
    }

    /** How many cells the rows of the usual shape fill at most. */
    int widest() {
      int usual = usualSize();
      return rows.stream()
          .filter(row -> row.size() == usual)
          .mapToInt(Cells::width)
          .max()
          .orElse(0);
    }
  }

  private FileLayout(char delimiter, int firstRow) {
    this(delimiter, firstRow, OptionalInt.empty());
  }

  /**
   * The header is the first of the rows that name the most columns, and a comment only if it names
   * more. Empty if none names any.
   */
  static Optional<FileLayout> byNames(List<String> rows, String delimiters, Dialect dialect) {
    FileLayout best = null;
    int most = 1;
    for (int row = 0; row < rows.size() && most <= 2 * dialect.columns().size(); row++) {
      String text = rows.get(row);
      for (int i = 0; i < delimiters.length(); i++) {
        char delimiter = delimiters.charAt(i);
        int score =
            2 * dialect.match(names(text, delimiter)).size() + (Comments.isMarked(text) ? 0 : 1);
        if (score > most) {
          most = score;
          best = new FileLayout(delimiter, row);
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /** A table whose columns only spaces divide, if that is no chance of some names and texts. */
  static Optional<FileLayout> bySpaces(List<String> rows) {
    Reading reading = read(rows, ' ');
    return reading
        .tableOf(reading.usualSize())
        .or(() -> inComment(rows, reading, reading.firstFull()))
        .filter(
            table -> {
              List<String> lines =
                  Stream.concat(
                          Stream.of(rows.get(table.firstRow)),
                          rows.stream()
                              .skip(table.firstRow + 1L)
                              .filter(row -> !Comments.isMarked(row)))
                      .toList();
              return lines.stream().noneMatch(OTHER_DELIMITER.asPredicate())
                  && !lines.get(0).contains(",")
                  && (lines.stream().anyMatch(line -> line.strip().contains("  "))
                      || lines.stream()
                          .skip(1)
                          .flatMap(line -> cells(line, ' ').stream())
                          .allMatch(NUMBER.asMatchPredicate()));
            });
  }

  /**
   * A table of text alone, if runs of spaces put each value just under a name of the first row, and
   * most rows have all values.
   */
  static Optional<FileLayout> byPlaces(List<String> rows) {
    List<String> table = rows.stream().filter(row -> !Comments.isMarked(row)).toList();
    if (table.size() < 2 || OTHER_DELIMITER.matcher(table.get(0)).find()) {
      return Optional.empty();
    }
    List<Set<Integer>> starts =
        table.stream().map(row -> Set.copyOf(AlignedRows.starts(row))).toList();
    Set<Integer> names = starts.get(0);
    return names.size() > 1
            && starts.stream().allMatch(names::containsAll)
            && 2 * starts.stream().filter(names::equals).count() > starts.size()
        ? Optional.of(new FileLayout(' ', rows.indexOf(table.get(0))))
        : Optional.empty();
  }

  /**
   * The delimiter is the one that cuts the most rows alike, and the header is the first row that
   * mostly fills that shape, unless that is only a logger's preamble.
   */
  static FileLayout byShape(List<RowText> sample, String delimiters, boolean hasHeader) {
    List<String> rows = sample.stream().map(RowText::text).toList();
    List<Reading> readings =
        delimiters.chars().mapToObj(delimiter -> read(rows, (char) delimiter)).toList();
    Reading best = readings.get(0);
    for (Reading other : readings) {
      // Commas may be decimal or in the text, so on a tie the rarer sign wins if it cuts as often.
      boolean tie = other.agreement() > 0 && other.agreement() == best.agreement();
      if (other.agreement() > best.agreement() || (tie && other.usualSize() >= best.usualSize())) {
        best = other;
      }
    }
    if (!hasHeader) {
      return new FileLayout(best.delimiter(), 0);
    }
    int first = best.firstFull();
    Optional<FileLayout> below = best.tableBelow(first);
    if (below.isPresent()) {
      return below.get();
    }
    FileLayout found = new HeaderChoice(sample, best).choose();
    List<String> names = best.rows().get(found.firstRow);
    int usual = best.usualSize();
    if (Cells.width(names) > usual || best.valuesFrom(found.firstRow + 1).isHeadedBy(names)) {
      return found;
    }
    return inComment(rows, best, first)
        .or(
            () ->
                readings.stream()
                    .filter(reading -> reading.lastSize() > usual)
                    .flatMap(reading -> reading.tableOf(reading.lastSize()).stream())
                    .findFirst())
        .orElse(found);
  }

  /** A header in the comments just above what seems to be the first event. */
  private static Optional<FileLayout> inComment(List<String> rows, Reading reading, int event) {
    List<String> cells = reading.rows().get(event);
    boolean surelyEvent =
        reading.valuesFrom(event).columns().stream()
            .anyMatch(column -> column < cells.size() && ValueColumns.isValue(cells.get(column)));
    FileLayout found = null;
    for (int index = event - 1; index >= 0 && Comments.isMarked(rows.get(index)); index--) {
      List<String> names = names(rows.get(index), reading.delimiter());
      boolean plain = Comments.isPlainlyMarked(rows.get(index));
      // Of #names and #units, the first is the header.
      if (names.size() == cells.size()
          && names.stream().noneMatch(ValueColumns::isValue)
          && (!plain || (surelyEvent && found == null))) {
        found = new FileLayout(reading.delimiter(), index);
      } else if (found != null) {
        break;
      }
    }
    return Optional.ofNullable(found);
  }

  /** How many rows below the header have a cell for each name. */
  long fullRows(List<String> rows) {
    int width = names(rows.get(firstRow), delimiter).size();
    return rows.stream()
        .skip(firstRow + 1L)
        .filter(row -> cells(row, delimiter).size() == width)
        .count();
  }

  /** The cells of a row that may be a header. */
  static List<String> names(String row, char delimiter) {
    return cells(Comments.withoutMark(row, delimiter), delimiter);
  }

  /** The cells of one row; none if it is blank or is not a row with this delimiter. */
  static List<String> cells(String row, char delimiter) {
    try (Cells cells = new Cells(row, delimiter, Cells.isPadded(row, delimiter))) {
      return delimiter == ' ' ? AlignedRows.values(cells.nextRow()) : cells.nextRow();
    } catch (IOException | SluiceException notARow) {
      return List.of();
    }
  }

  private static Reading read(List<String> rows, char delimiter) {
    boolean allMarked = rows.stream().allMatch(Comments::isMarked);
    List<List<String>> cut =
        rows.stream()
            .map(
                row ->
                    Comments.isMarked(row) && !allMarked
                        ? List.<String>of()
                        : cells(row, delimiter))
            .toList();
    if (delimiter == '\t') {
      Reading aligned = new Reading(delimiter, cut.stream().map(AlignedRows::values).toList());
      if (aligned.agreement() > new Reading(delimiter, cut).agreement()) {
        return aligned;
      }
    }
    return new Reading(delimiter, cut);
  }
}
