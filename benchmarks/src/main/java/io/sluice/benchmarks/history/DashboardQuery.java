package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Checksum;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Function;

/**
 * A query whose text is the same for both engines.
 *
 * @param ordered whether the order of its rows counts
 */
record DashboardQuery(
    String name,
    boolean ordered,
    List<ResultColumnKind> columns,
    Function<QueryLiterals, String> text) {
  private static final int CHECKED_RUNS = 3;

  /** Runs one of its texts, and reads every value of every row. */
  void run(Connection connection, String sql, Checksum checksum) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      for (long place = 0; rows.next(); place++) {
        checksum.add(ordered ? place : 0);
        for (int column = 0; column < columns.size(); column++) {
          columns.get(column).read(rows, column + 1, checksum);
        }
        checksum.endRow();
      }
    }
  }

  /** The count and checksum of the rows of its first runs, on a history of so many events. */
  String rows(Connection connection, long events) throws SQLException {
    QueryLiterals literals = new QueryLiterals(events);
    Checksum checksum = new Checksum();
    for (int run = 0; run < CHECKED_RUNS; run++) {
      run(connection, text.apply(literals), checksum);
    }
    if (checksum.isEmpty()) {
      throw new IllegalStateException(name + " gives no rows, so there is nothing to compare");
    }
    return name + " has " + checksum;
  }
}
