package io.sluice.connectors.format.delimited;

import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.TimeOptions;
import io.sluice.core.convert.Names;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * How one stream's delimited text is written.
 *
 * @param delimiters the one that was given, or else all that a file may have, the default first
 * @param columns the declared names
 * @param textColumns those that are declared STRING
 * @param guessedMillis those in which a number would be milliseconds only by default
 */
record Dialect(
    String delimiters,
    boolean hasHeader,
    boolean headerIsGiven,
    Optional<Character> decimalSeparator,
    boolean escapesFormulas,
    boolean readsFiles,
    List<String> columns,
    List<String> textColumns,
    List<String> guessedMillis) {
  /** Starts the line by which Excel, and the splitter, name the delimiter of what follows. */
  static final String DELIMITER_LINE = "sep=";

  private static final Option<Character> DELIMITER =
      Option.of(
              "DELIMITER",
              "one character other than a quote or a line break, or '\\t' for a tab",
              Dialect::parseDelimiter,
              "What separates the values of a row.")
          .visible();
  private static final Option<Boolean> HEADER =
      Option.flag("HEADER", "Whether the first row names the columns.");
  private static final Option<Character> DECIMAL_SEPARATOR =
      Option.of(
              "DECIMAL_SEPARATOR",
              "'.' or ','",
              text ->
                  Optional.of(text).filter(Set.of(".", ",")::contains).map(sign -> sign.charAt(0)),
              "The sign before a fraction; the other one may then group thousands.")
          .visible();

  private static final Option<Boolean> ESCAPE_FORMULAS =
      Option.flag("ESCAPE_FORMULAS", "Whether text that looks like a formula has a ' before it.");

  static final List<Option<?>> OPTIONS =
      List.of(DELIMITER, HEADER, DECIMAL_SEPARATOR, ESCAPE_FORMULAS);

  static Dialect of(FormatContext context) {
    Options options = context.options();
    boolean files = context.readsFiles();
    return new Dialect(
        options.find(DELIMITER).map(String::valueOf).orElse(files ? ",;\t|" : ","),
        options.find(HEADER).orElse(files),
        options.isGiven(HEADER),
        options.find(DECIMAL_SEPARATOR),
        options.find(ESCAPE_FORMULAS).orElse(files),
        files,
        context.declaredColumns().stream().map(Field::name).toList(),
        context.declaredColumns().stream()
            .filter(column -> column.type().equals(DataType.STRING))
            .map(Field::name)
            .toList(),
        TimeOptions.takesNumbersByDefault(options) ? timeColumns(context) : List.of());
  }

  /** The DATETIME columns, or the field that is the time of a schemaless stream. */
  private static List<String> timeColumns(FormatContext context) {
    return context.declaredColumns().isEmpty()
        ? context.options().shown().stream()
            .filter(entry -> entry.getKey().equals("TIMESTAMP"))
            .map(Map.Entry::getValue)
            .toList()
        : context.declaredColumns().stream()
            .filter(column -> column.type().equals(DataType.DATETIME))
            .map(Field::name)
            .toList();
  }

  char defaultDelimiter() {
    return delimiters.charAt(0);
  }

  /** The cells of a row that fill one declared column. */
  List<Integer> cellsOf(String column, Map<String, List<Integer>> matches) {
    return hasHeader ? matches.getOrDefault(column, List.of()) : List.of(columns.indexOf(column));
  }

  /** For each declared column that the header names, the cells that name it best. */
  Map<String, List<Integer>> match(List<String> header) {
    List<UnaryOperator<String>> spellings = List.of(String::strip, Dialect::fold, Dialect::letters);
    Map<String, List<Integer>> matches = new HashMap<>();
    Set<Integer> taken = new HashSet<>();
    for (UnaryOperator<String> spelling : spellings) {
      Map<String, List<Integer>> free = new HashMap<>();
      for (int cell = 0; cell < header.size(); cell++) {
        if (!taken.contains(cell)) {
          String name = escapesFormulas ? Formulas.unescape(header.get(cell)) : header.get(cell);
          free.computeIfAbsent(spelling.apply(name), unused -> new ArrayList<>()).add(cell);
        }
      }
      free.remove("");
      for (String column : columns) {
        List<Integer> cells =
            matches.containsKey(column) ? null : free.remove(spelling.apply(column));
        if (cells != null) {
          matches.put(column, cells);
          taken.addAll(cells);
        }
      }
    }
    return matches;
  }

  private static String fold(String name) {
    return Names.fold(name.strip());
  }

  /** Equal for "Sensor ID" and sensor_id. */
  private static String letters(String name) {
    return Comments.withoutMark(fold(name), ',').replaceAll("[\\h\\v_-]", "");
  }

  private static Optional<Character> parseDelimiter(String text) {
    if (text.equals("\\t") || text.equalsIgnoreCase("tab")) {
      return Optional.of('\t');
    }
    return text.length() == 1 && !"\"\r\n".contains(text)
        ? Optional.of(text.charAt(0))
        : Optional.empty();
  }
}
