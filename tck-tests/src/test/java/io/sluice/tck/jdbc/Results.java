package io.sluice.tck.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Results as text: each row is its values joined by bars. */
final class Results {
  private Results() {}

  static List<String> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return rows(statement.executeQuery(sql));
    }
  }

  /** Reads the named columns to the end, or all if none is named, and closes the result. */
  static List<String> rows(ResultSet result, String... labels) throws SQLException {
    try (result) {
      int width = labels.length == 0 ? result.getMetaData().getColumnCount() : labels.length;
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 0; i < width; i++) {
          row.add(labels.length == 0 ? result.getString(i + 1) : result.getString(labels[i]));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }

  /** Each column's label and type name. */
  static List<String> columns(ResultSetMetaData metadata) throws SQLException {
    List<String> columns = new ArrayList<>();
    for (int column = 1; column <= metadata.getColumnCount(); column++) {
      columns.add(metadata.getColumnLabel(column) + " " + metadata.getColumnTypeName(column));
    }
    return columns;
  }

  static AbstractThrowableAssert<?, ? extends Throwable> assertFails(
      String sqlState, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            SQLException.class,
            e -> assertThat(e.getSQLState()).as(e.getMessage()).isEqualTo(sqlState));
  }
}
