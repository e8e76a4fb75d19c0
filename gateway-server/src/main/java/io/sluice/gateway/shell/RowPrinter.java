package io.sluice.gateway.shell;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Writes one result, in whole lines. Its caller flushes the writer. */
interface RowPrinter {
  /** Takes the row that the result set is on. */
  void row(ResultSet rows) throws SQLException, IOException;

  /** Writes what it has held back. More rows may follow. */
  default void catchUp() throws IOException {}

  /** Makes the output whole, however the result ended. */
  default void finish() throws IOException {}
}
