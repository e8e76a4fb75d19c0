package io.sluice.planner.analysis;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Spelling;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.runtime.CalciteContextException;

/**
 * Restates the validator's errors in Sluice's words, with advice where the cause is a known one.
 */
final class ValidationErrors {
  private static final Pattern MISSING_COLUMN =
      Pattern.compile("Column '(.*)' not found in (any table|table '.*')");

  private ValidationErrors() {}

  static SluiceException restate(CalciteContextException error, List<StreamTable> tables) {
    String problem =
        SqlText.problemOf(error)
            // The aliases that the rewriter gave, and Calcite's spellings of types.
            .replaceAll("'\\$\\d+\\.", "'")
            .replace(" NOT NULL", "")
            .replaceAll("TIMESTAMP\\(\\d\\)", "DATETIME")
            .replace("'\n'", "', '")
            .replace("RECORDTYPE", "STRUCT")
            .replace("RecordType", "STRUCT");
    Matcher missing = MISSING_COLUMN.matcher(problem);
    boolean quoted =
        missing.matches()
            && error.getEndPosColumn() - error.getPosColumn() == missing.group(1).length() + 1;
    return SqlText.error(
        ErrorCode.INVALID_QUERY,
        SqlText.positionOf(error),
        problem + (missing.matches() ? advice(missing.group(1), quoted, tables) : advice(problem)));
  }

  private static String advice(String problem) {
    if (problem.matches("Column '.*' is ambiguous")) {
      return "; put its stream's name or alias before it";
    }
    if (problem.endsWith("is not being grouped")) {
      return "; add it to GROUP BY, or put it in an aggregate such as MAX or LAST_VALUE";
    }
    return problem.equals("Aggregate expression is illegal in WHERE clause")
        ? "; filter on an aggregate with HAVING"
        : "";
  }

  private static String advice(String column, boolean quoted, List<StreamTable> tables) {
    if (column.matches("(?i)window_(start|end)")) {
      return "; a window in FROM has that column, and beside TUMBLINGWINDOW and its like it is %s()"
          .formatted(column);
    }
    List<String> names =
        tables.stream()
            .flatMap(table -> table.stream().visibleColumns().stream())
            .map(Field::name)
            .toList();
    Optional<String> similar =
        Spelling.similar(column, names).filter(name -> !name.equalsIgnoreCase(column));
    if (similar.isPresent()) {
      return "; did you mean " + similar.get() + "?";
    }
    if (quoted) {
      return "; double quotes make a name, and text goes in single quotes";
    }
    if (Spelling.isOneSlipFrom(column, "STREAM")) {
      return "; did you mean STREAM?";
    }
    return names.isEmpty() ? "" : "; DESCRIBE lists the columns of a stream";
  }
}
