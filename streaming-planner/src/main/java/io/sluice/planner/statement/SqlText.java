package io.sluice.planner.statement;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.parser.SqlParserPos;

/** The text of a statement, addressed by line and column as the parser and its errors do. */
public final class SqlText {
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n|\r|\n");

  private final String sql;
  private final int[] lineStarts;

  public SqlText(String sql) {
    this.sql = sql;
    this.lineStarts =
        IntStream.concat(
                IntStream.of(0), LINE_BREAK.matcher(sql).results().mapToInt(match -> match.end()))
            .toArray();
  }

  /** The text from one character to another, both included. */
  public String between(int line, int column, int endLine, int endColumn) {
    return sql.substring(offset(line, column), offset(endLine, endColumn) + 1);
  }

  public int offset(int line, int column) {
    return lineStarts[line - 1] + column - 1;
  }

  public static SluiceException syntaxError(SqlParserPos position, String problem) {
    return new SluiceException(
        ErrorCode.SYNTAX_ERROR, "Syntax error at " + place(position) + ": " + problem);
  }

  public static SluiceException error(ErrorCode code, SqlParserPos position, String problem) {
    return new SluiceException(
        code, position.getLineNum() <= 0 ? problem : "At " + place(position) + ": " + problem);
  }

  public static SluiceException invalid(SqlParserPos position, String problem) {
    return error(ErrorCode.INVALID_QUERY, position, problem);
  }

  /** Refuses a construct, with the reason and what to write instead. */
  public static SluiceException unsupported(SqlParserPos position, String problem) {
    return error(ErrorCode.UNSUPPORTED_QUERY, position, problem);
  }

  /** A message of this class, for text that the user has not seen as it was parsed. */
  public static String withoutPlace(String message) {
    return message.replaceFirst("^At line \\d+, column \\d+: ", "");
  }

  private static String place(SqlParserPos position) {
    return "line " + position.getLineNum() + ", column " + position.getColumnNum();
  }
}
