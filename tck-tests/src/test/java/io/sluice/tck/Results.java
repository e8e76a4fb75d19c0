package io.sluice.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Results as text: each row is its values joined by bars. */
public final class Results {
  private Results() {}

  public static List<String> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return rows(statement.executeQuery(sql));
    }
  }

  /** Reads the named columns to the end, or all if none is named, and closes the result. */
  public static List<String> rows(ResultSet result, String... labels) throws SQLException {
    try (result) {
      if (labels.length == 0) {
        return rest(result);
      }
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (String label : labels) {
          row.add(result.getString(label));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }

  /** Each column's label and type name. */
  public static List<String> columns(ResultSetMetaData metadata) throws SQLException {
    List<String> columns = new ArrayList<>();
    for (int column = 1; column <= metadata.getColumnCount(); column++) {
      columns.add(metadata.getColumnLabel(column) + " " + metadata.getColumnTypeName(column));
    }
    return columns;
  }

  /** The remaining rows. */
  public static List<String> rest(ResultSet result) throws SQLException {
    return take(result, Integer.MAX_VALUE);
  }

  public static List<String> take(ResultSet result, int count) throws SQLException {
    int width = result.getMetaData().getColumnCount();
    List<String> rows = new ArrayList<>();
    while (rows.size() < count && result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (int column = 1; column <= width; column++) {
        row.add(result.getString(column));
      }
      rows.add(row.toString());
    }
    return rows;
  }

  public static List<String> warnings(ResultSet result) throws SQLException {
    List<String> messages = new ArrayList<>();
    for (SQLWarning next = result.getWarnings(); next != null; next = next.getNextWarning()) {
      messages.add(next.getMessage());
    }
    return messages;
  }

  public static AbstractThrowableAssert<?, ? extends Throwable> assertFails(
      String sqlState, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            SQLException.class,
            e -> assertThat(e.getSQLState()).as(e.getMessage()).isEqualTo(sqlState));
  }
}
