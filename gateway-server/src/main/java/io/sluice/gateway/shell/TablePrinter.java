package io.sluice.gateway.shell;

import java.io.IOException;
import java.io.Writer;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A table whose columns fit the rows that have arrived. When a later row needs more room, they grow
 * under a new header. No value is cut.
 */
final class TablePrinter implements RowPrinter {
  private static final int MAX_HELD_CHARACTERS = 1 << 20;

  /** A longer value juts out, so that it does not make every other row as long. */
  private static final int MAX_WIDTH = 100;

  /** Room for values yet to come, which saves most new headers. */
  private static final int STREAM_WIDTH = 10;

  private static final int DATETIME_WIDTH = "2024-11-03 04:45:00.123".length();

  private final Writer out;
  private final String[] labels;
  private final boolean[] numeric;
  private final int[] likelyWidths;
  private final int[] widths;
  private final List<String[]> held = new ArrayList<>();
  private long heldCharacters;
  private boolean started;

  TablePrinter(ResultSetMetaData columns, Writer out) throws SQLException {
    this.out = out;
    int count = columns.getColumnCount();
    labels = new String[count];
    numeric = new boolean[count];
    likelyWidths = new int[count];
    widths = new int[count];
    for (int i = 0; i < count; i++) {
      labels[i] = TerminalText.escape(columns.getColumnLabel(i + 1));
      numeric[i] = columns.isSigned(i + 1);
      likelyWidths[i] =
          columns.getColumnType(i + 1) == Types.TIMESTAMP ? DATETIME_WIDTH : STREAM_WIDTH;
    }
    widen(labels);
  }

  @Override
  public void row(ResultSet rows) throws SQLException, IOException {
    String[] cells = new String[labels.length];
    for (int i = 0; i < cells.length; i++) {
      String text = rows.getString(i + 1);
      cells[i] = text == null ? "NULL" : TerminalText.escape(text);
      heldCharacters += cells[i].length() + 1;
    }
    held.add(cells);
    if (heldCharacters > MAX_HELD_CHARACTERS) {
      catchUp();
    }
  }

  @Override
  public void catchUp() throws IOException {
    Arrays.setAll(widths, i -> Math.max(widths[i], likelyWidths[i]));
    writeHeld();
  }

  @Override
  public void finish() throws IOException {
    writeHeld();
    writeRule();
  }

  private void writeHeld() throws IOException {
    boolean widened = false;
    for (String[] cells : held) {
      widened |= widen(cells);
    }
    if (widened || !started) {
      started = true;
      writeRule();
      writeCells(labels);
      writeRule();
    }
    for (String[] cells : held) {
      writeCells(cells);
    }
    held.clear();
    heldCharacters = 0;
  }

  /** Once the table has started a column grows by half at least, so that it seldom does. */
  private boolean widen(String[] cells) {
    boolean widened = false;
    for (int i = 0; i < cells.length; i++) {
      int needed = Math.min(MAX_WIDTH, TerminalText.width(cells[i]));
      if (needed > widths[i]) {
        widths[i] = Math.min(MAX_WIDTH, Math.max(needed, started ? widths[i] * 3 / 2 : 0));
        widened = true;
      }
    }
    return widened;
  }

  private void writeRule() throws IOException {
    for (int width : widths) {
      out.write("+" + "-".repeat(width + 2));
    }
    out.write("+\n");
  }

  private void writeCells(String[] cells) throws IOException {
    for (int i = 0; i < cells.length; i++) {
      String padding = " ".repeat(Math.max(0, widths[i] - TerminalText.width(cells[i])));
      out.write("| " + (numeric[i] ? padding + cells[i] : cells[i] + padding) + " ");
    }
    out.write("|\n");
  }
}
