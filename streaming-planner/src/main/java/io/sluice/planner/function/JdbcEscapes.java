package io.sluice.planner.function;

import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.DeclaredTypeSpec;
import io.sluice.planner.types.TypeNames;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJdbcDataTypeName;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Turns {@code {fn name(...)}} into an ordinary call. Calcite's own translation would pass by the
 * allowlist and the conversion of arguments.
 */
public final class JdbcEscapes {
  private static final Map<String, String> RENAMED =
      Map.of(
          "LCASE", "LOWER",
          "UCASE", "UPPER",
          "LOG", "LN",
          "CHAR", "CHR",
          "CURDATE", "CURRENT_DATE",
          "CURTIME", "CURRENT_TIME");

  /** Those whose arguments are rearranged, and how many they take. */
  private static final Map<String, List<Integer>> COUNTS =
      Map.of(
          "LENGTH", List.of(1),
          "SPACE", List.of(1),
          "DAYNAME", List.of(1),
          "MONTHNAME", List.of(1),
          "CONVERT", List.of(2),
          "LOCATE", List.of(2, 3),
          "INSERT", List.of(4));

  private JdbcEscapes() {}

  /** Those of the names, which commas separate, that have a meaning here. */
  public static List<String> supported(String names) {
    return Stream.of(names.split(","))
        .filter(
            name ->
                COUNTS.containsKey(name)
                    || BuiltInFunctions.isBuiltIn(
                        RENAMED.getOrDefault(
                            name, BuiltInFunctions.SYNONYMS.getOrDefault(name, name))))
        .toList();
  }

  /** The escape's plain form. Its operands are not yet rewritten. */
  public static SqlNode expand(SqlCall escape) {
    SqlParserPos at = escape.getParserPosition();
    String name =
        escape.getOperator().getName().replaceAll("^\\{fn |}$", "").toUpperCase(Locale.ROOT);
    List<Integer> counts = COUNTS.get(name);
    if (counts != null && !counts.contains(escape.operandCount())) {
      throw SqlText.invalid(
          at,
          "the number of arguments of {fn %s} is %d, but must be %s"
              .formatted(
                  name,
                  escape.operandCount(),
                  String.join(" or ", counts.stream().map(String::valueOf).toList())));
    }
    SqlNode[] given = escape.getOperandList().toArray(SqlNode[]::new);
    return switch (name) {
      // JDBC's LENGTH leaves out trailing blanks.
      case "LENGTH" -> call("CHAR_LENGTH", at, call("RTRIM", at, given));
      case "SPACE" -> call("REPEAT", at, SqlLiteral.createCharString(" ", at), given[0]);
      case "DAYNAME" -> call("DATE_FORMAT", at, given[0], SqlLiteral.createCharString("EEEE", at));
      case "MONTHNAME" ->
          call("DATE_FORMAT", at, given[0], SqlLiteral.createCharString("MMMM", at));
      case "CONVERT" -> SqlStdOperatorTable.CAST.createCall(at, given[0], type(given[1]));
      case "LOCATE" -> call("POSITION", at, given);
      case "INSERT" -> call("OVERLAY", at, given[0], given[3], given[1], given[2]);
      default -> call(RENAMED.getOrDefault(name, name), at, given);
    };
  }

  private static SqlNode type(SqlNode symbol) {
    SqlParserPos at = symbol.getParserPosition();
    String jdbcName = ((SqlLiteral) symbol).getValueAs(SqlJdbcDataTypeName.class).name();
    String name = jdbcName.substring("SQL_".length()).replace('_', ' ');
    return new SqlDataTypeSpec(
        new DeclaredTypeSpec(TypeNames.resolve(name, List.of(), at), at), at);
  }

  private static SqlCall call(String name, SqlParserPos at, SqlNode... operands) {
    return new SqlUnresolvedFunction(
            new SqlIdentifier(name, at), null, null, null, null, SqlFunctionCategory.SYSTEM)
        .createCall(at, operands);
  }
}
