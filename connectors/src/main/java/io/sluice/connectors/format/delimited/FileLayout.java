package io.sluice.connectors.format.delimited;

import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What the first rows of a file show about it.
 *
 * @param firstRow the index of the header, or of the first event if the file has no header
 */
record FileLayout(char delimiter, int firstRow) {
  /** The rows as one delimiter cuts them. */
  private record Reading(char delimiter, List<List<String>> rows) {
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
  }

  /** The header is the first of the rows that name the most columns; empty if none names any. */
  static Optional<FileLayout> byNames(List<String> rows, String delimiters, Dialect dialect) {
    FileLayout best = null;
    int most = 0;
    for (int row = 0; row < rows.size(); row++) {
      for (int i = 0; i < delimiters.length(); i++) {
        char delimiter = delimiters.charAt(i);
        int named = dialect.match(cells(rows.get(row), delimiter)).size();
        if (named > most) {
          most = named;
          best = new FileLayout(delimiter, row);
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /**
   * The delimiter is the one that cuts the most rows alike, and the header is the first row that
   * mostly fills that shape.
   */
  static FileLayout byShape(List<String> rows, String delimiters, boolean hasHeader) {
    Reading best = read(rows, delimiters.charAt(0));
    for (int i = 1; i < delimiters.length(); i++) {
      Reading other = read(rows, delimiters.charAt(i));
      // Commas may be decimal or in the text, so on a tie the rarer sign wins if it cuts as often.
      boolean tie = other.agreement() > 0 && other.agreement() == best.agreement();
      if (other.agreement() > best.agreement() || (tie && other.usualSize() >= best.usualSize())) {
        best = other;
      }
    }
    int usual = best.usualSize();
    int widest =
        best.rows().stream()
            .filter(row -> row.size() == usual)
            .mapToInt(Cells::width)
            .max()
            .orElse(0);
    for (int index = 0; hasHeader && index < rows.size(); index++) {
      List<String> row = best.rows().get(index);
      long filled = row.stream().filter(cell -> !cell.isBlank()).count();
      boolean spansTable = row.size() >= widest && Cells.width(row) >= widest;
      if (filled > 0 && (spansTable || (row.size() >= usual && 2 * filled > widest + 1))) {
        return new FileLayout(best.delimiter(), index);
      }
    }
    return new FileLayout(best.delimiter(), 0);
  }

  /** The cells of one row; none if it is blank or is not a row with this delimiter. */
  static List<String> cells(String row, char delimiter) {
    try (Cells cells = new Cells(row, delimiter, Cells.isPadded(row, delimiter))) {
      return cells.nextRow();
    } catch (IOException | SluiceException notARow) {
      return List.of();
    }
  }

  private static Reading read(List<String> rows, char delimiter) {
    return new Reading(delimiter, rows.stream().map(row -> cells(row, delimiter)).toList());
  }
}
