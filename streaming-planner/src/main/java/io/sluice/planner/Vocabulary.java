package io.sluice.planner;

import io.sluice.planner.function.FunctionDescription;
import io.sluice.planner.function.FunctionDescriptions;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.JdbcEscapes;
import io.sluice.planner.parser.SqlNames;
import java.util.List;
import org.apache.calcite.sql.SqlJdbcFunctionCall;

/**
 * The words of the language, for tools that complete and colour SQL.
 *
 * @param keywords those beyond SQL-92
 * @param functions in order of name, those of plug-ins included
 * @param numericEscapes like the other escapes, JDBC's names that work in {@code {fn ...}}
 */
public record Vocabulary(
    List<String> keywords,
    List<FunctionDescription> functions,
    List<String> numericEscapes,
    List<String> stringEscapes,
    List<String> timeEscapes,
    List<String> systemEscapes) {
  static Vocabulary of(Functions functions) {
    return new Vocabulary(
        SqlNames.keywords(),
        FunctionDescriptions.of(functions),
        JdbcEscapes.supported(SqlJdbcFunctionCall.getNumericFunctions()),
        JdbcEscapes.supported(SqlJdbcFunctionCall.getStringFunctions()),
        JdbcEscapes.supported(SqlJdbcFunctionCall.getTimeDateFunctions()),
        JdbcEscapes.supported(SqlJdbcFunctionCall.getSystemFunctions()));
  }
}
