package io.sluice.benchmarks.calls;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Locale;

/** One use of {@code java.sql} that is repeated. Each throws if its answer is wrong. */
enum PlainCall {
  SELECT_1(
      (connection, url) -> {
        Statement statement = connection.createStatement();
        return number -> require(1, only(statement.executeQuery("SELECT 1")));
      }),
  VIEW_KEY((connection, url) -> preparedKey(connection, "totals")),
  VIEW_KEY_TEXT(
      (connection, url) -> {
        Statement statement = connection.createStatement();
        return number ->
            require(
                valueOf(key(number)),
                only(statement.executeQuery("SELECT v FROM totals WHERE k = " + key(number))));
      }),
  INSERT((connection, url) -> preparedInsert(connection, "events")),
  INSERT_TEXT(
      (connection, url) -> {
        Statement statement = connection.createStatement();
        return number ->
            require(
                1,
                statement.executeUpdate(
                    "INSERT INTO events VALUES (" + number + ", " + key(number) + ")"));
      }),
  BATCH(
      (connection, url) -> {
        PreparedStatement insert = connection.prepareStatement("INSERT INTO events VALUES (?, ?)");
        return number -> {
          insert.setLong(1, number);
          insert.setLong(2, key(number));
          insert.addBatch();
          if (number % PlainCall.BLOCK == PlainCall.BLOCK - 1) {
            require(PlainCall.BLOCK, Arrays.stream(insert.executeBatch()).sum());
          }
        };
      }),
  TABLE_KEY((connection, url) -> preparedKey(connection, "limits")),
  TABLE_INSERT((connection, url) -> preparedInsert(connection, "orders")),
  TABLE_UPDATE(
      (connection, url) -> {
        PreparedStatement update =
            connection.prepareStatement("UPDATE limits SET v = v + 1 WHERE k = ?");
        return number -> {
          update.setLong(1, key(number));
          require(1, update.executeUpdate());
        };
      }),
  COLUMNS(
      (connection, url) -> {
        String table = connection.getMetaData().storesUpperCaseIdentifiers() ? "LIMITS" : "limits";
        return number -> {
          int count = 0;
          try (ResultSet columns = connection.getMetaData().getColumns(null, null, table, "%")) {
            while (columns.next()) {
              require(++count, columns.getInt("ORDINAL_POSITION"));
            }
          }
          require(2, count);
        };
      }),
  CONNECT(
      (connection, url) ->
          number -> {
            try (Connection other = DriverManager.getConnection(url)) {
              require(1, only(other.createStatement().executeQuery("SELECT 1")));
            }
          });

  /** The rows of {@code totals} and of {@code limits}. */
  static final int KEYS = 100_000;

  /** The rows of a batch, and the calls between two looks at the clock. */
  static final int BLOCK = 500;

  /** Makes the call of that number. They count from 0. */
  interface Repetition {
    void make(long number) throws SQLException;
  }

  private interface Preparation {
    Repetition prepare(Connection connection, String url) throws SQLException;
  }

  @SuppressWarnings("ImmutableEnumChecker") // None has state.
  private final Preparation preparation;

  PlainCall(Preparation preparation) {
    this.preparation = preparation;
  }

  static long valueOf(long key) {
    return 3 * key + 1;
  }

  String lineName() {
    return "calls-" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The connection closes what it opens. */
  Repetition prepare(Connection connection, String url) throws SQLException {
    return preparation.prepare(connection, url);
  }

  private static Repetition preparedKey(Connection connection, String table) throws SQLException {
    PreparedStatement select =
        connection.prepareStatement("SELECT v FROM " + table + " WHERE k = ?");
    return number -> {
      select.setLong(1, key(number));
      require(valueOf(key(number)), only(select.executeQuery()));
    };
  }

  private static Repetition preparedInsert(Connection connection, String table)
      throws SQLException {
    PreparedStatement insert =
        connection.prepareStatement("INSERT INTO " + table + " VALUES (?, ?)");
    return number -> {
      insert.setLong(1, number);
      insert.setLong(2, key(number));
      require(1, insert.executeUpdate());
    };
  }

  /** Visits all keys, with no two neighbours in a row. */
  private static long key(long number) {
    return number * 61_813 % KEYS;
  }

  private static long only(ResultSet result) throws SQLException {
    try (result) {
      require(1, result.next() ? 1 : 0);
      long value = result.getLong(1);
      require(0, result.next() ? 1 : 0);
      return value;
    }
  }

  private static void require(long expected, long found) {
    if (found != expected) {
      throw new IllegalStateException("A call gave " + found + " in place of " + expected);
    }
  }
}
