package io.sluice.planner.analysis;

import static io.sluice.planner.statement.CalciteErrors.ANY;
import static org.apache.calcite.util.Static.RESOURCE;

import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Spelling;
import io.sluice.planner.statement.CalciteErrors;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.runtime.CalciteContextException;

/**
 * Restates the validator's errors in Sluice's words, with advice where the cause is a known one.
 */
final class ValidationErrors {

  private ValidationErrors() {}

  static SluiceException restate(CalciteContextException error, List<StreamTable> tables) {
    String problem =
        CalciteErrors.problemOf(error)
            // The aliases that the rewriter gave, and Calcite's spellings of types.
            .replaceAll("'\\$\\d+\\.", "'")
            .replace(" NOT NULL", "")
            .replace(" CHARACTER SET \"UTF-8\"", "")
            .replaceAll("TIMESTAMP\\(\\d\\)", "DATETIME")
            .replace("'\n'", "', '")
            .replace("RECORDTYPE", "STRUCT")
            .replace("RecordType", "STRUCT");
    Optional<String> missing =
        CalciteErrors.match(problem, RESOURCE.columnNotFound(ANY))
            .or(() -> CalciteErrors.match(problem, RESOURCE.columnNotFoundInTable(ANY, ANY)))
            .map(arguments -> arguments.group(1));
    int width = error.getEndPosColumn() - error.getPosColumn() + 1;
    String advice =
        missing
            .map(column -> advice(column, /* quoted= */ width == column.length() + 2, tables))
            .orElseGet(() -> advice(problem));
    return SqlText.invalid(CalciteErrors.positionOf(error), problem + advice);
  }

  private static String advice(String problem) {
    if (CalciteErrors.is(problem, RESOURCE.columnAmbiguous(ANY))) {
      return "; put its stream's name or alias before it";
    }
    if (CalciteErrors.is(problem, RESOURCE.notGroupExpr(ANY))) {
      return "; add it to GROUP BY, or put it in an aggregate such as MAX or LAST_VALUE";
    }
    return CalciteErrors.is(problem, RESOURCE.aggregateIllegalInClause("WHERE"))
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
