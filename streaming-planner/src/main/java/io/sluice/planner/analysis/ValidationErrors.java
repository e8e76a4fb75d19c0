package io.sluice.planner.analysis;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Spelling;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Restates the validator's errors in Sluice's words, with advice where the cause is a known one.
 */
final class ValidationErrors {
  private static final Pattern MISSING_COLUMN =
      Pattern.compile("Column '(.*)' not found in (any table|table '.*')");

  private ValidationErrors() {}

  static SluiceException restate(CalciteContextException error, List<StreamTable> tables) {
    String problem =
        String.valueOf(Objects.requireNonNullElse(error.getCause(), error).getMessage())
            // The aliases that the rewriter gave, and Calcite's spellings of types.
            .replaceAll("'\\$\\d+\\.", "'")
            .replace(" NOT NULL", "")
            .replace("TIMESTAMP(3)", "DATETIME")
            .replace("RECORDTYPE", "STRUCT")
            .replace("RecordType", "STRUCT");
    Matcher missing = MISSING_COLUMN.matcher(problem);
    SqlParserPos position = new SqlParserPos(error.getPosLine(), error.getPosColumn());
    boolean quoted =
        missing.matches()
            && error.getEndPosColumn() - error.getPosColumn() == missing.group(1).length() + 1;
    return SqlText.error(
        ErrorCode.INVALID_QUERY,
        position,
        missing.matches() ? problem + advice(missing.group(1), quoted, tables) : problem);
  }

  private static String advice(String column, boolean quoted, List<StreamTable> tables) {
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
    return quoted ? "; double quotes make a name, and text goes in single quotes" : "";
  }
}
