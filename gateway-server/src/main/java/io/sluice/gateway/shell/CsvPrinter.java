package io.sluice.gateway.shell;

import java.io.IOException;
import java.io.Writer;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** RFC 4180 with a header. NULL is an empty cell, and empty text a quoted one. */
final class CsvPrinter implements RowPrinter {
  private static final Pattern FORMULA_START = Pattern.compile("[\t\r]|\\s*+[=+@-]");

  /** A spreadsheet computes nothing for a number, or for the lone sign in {@code _op}. */
  private static final Pattern HARMLESS = Pattern.compile("[+-](\\d++(\\.\\d++)?)?");

  /** A semicolon or a tab too, since some spreadsheets would start a cell there. */
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\t\r\n]|\\A\\z");

  private final Writer out;
  private final int width;

  CsvPrinter(ResultSetMetaData columns, Writer out) throws SQLException, IOException {
    this.out = out;
    this.width = columns.getColumnCount();
    StringJoiner line = newLine();
    for (int column = 1; column <= width; column++) {
      line.add(quoted(defused(columns.getColumnLabel(column))));
    }
    out.write(line.toString());
  }

  @Override
  public void row(ResultSet rows) throws SQLException, IOException {
    StringJoiner line = newLine();
    for (int column = 1; column <= width; column++) {
      Object value = rows.getObject(column);
      if (value == null) {
        line.add("");
      } else {
        line.add(quoted(value instanceof String text ? defused(text) : rows.getString(column)));
      }
    }
    out.write(line.toString());
  }

  private static StringJoiner newLine() {
    return new StringJoiner(",", "", "\r\n");
  }

  private static String defused(String text) {
    return FORMULA_START.matcher(text).lookingAt() && !HARMLESS.matcher(text).matches()
        ? "'" + text
        : text;
  }

  private static String quoted(String cell) {
    return NEEDS_QUOTES.matcher(cell).find() ? '"' + cell.replace("\"", "\"\"") + '"' : cell;
  }
}
