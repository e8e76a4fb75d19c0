package io.sluice.gateway.shell;

import java.io.IOException;
import java.io.Writer;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/** How the shell prints a result. */
public enum ResultFormat {
  TABLE,
  CSV,
  JSON;

  RowPrinter printer(ResultSetMetaData columns, Writer out) throws SQLException, IOException {
    return switch (this) {
      case TABLE -> new TablePrinter(columns, out);
      case CSV -> new CsvPrinter(columns, out);
      case JSON -> new JsonPrinter(columns, out);
    };
  }
}
