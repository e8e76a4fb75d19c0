package io.sluice.tck.databases;

import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import io.sluice.tck.outside.Sluice;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An engine whose connection {@code db} is a database, and the steps that the tests share. */
record Plant(Sluice sluice, TestDatabase database) {
  void connect(String name, String url, String password) throws SQLException {
    sluice.run(
        "CREATE CONNECTION %s WITH (TYPE='jdbc', URL='%s', USERNAME='%s', PASSWORD='%s', QUERY_TIMEOUT='2s')"
            .formatted(name, url, TestDatabase.USER, password));
  }

  /** Makes the database's table {@code t} anew. */
  void table(String definition, String... more) throws SQLException {
    database.execute("DROP TABLE IF EXISTS t", "CREATE TABLE t " + definition);
    database.execute(more);
  }

  /** Copies the stream {@code s} to the table {@code t}. */
  void sink(String columns, String... options) throws SQLException {
    sinkOf(columns, "SELECT STREAM * FROM s", options);
  }

  /** Keeps the sum of {@code v} for each {@code k} in {@code t}, unless it is 0. */
  void sums(String keyType, String... options) throws SQLException {
    sinkOf(
        "k " + keyType + ", v BIGINT",
        "SELECT STREAM k, sum(v) AS v FROM s GROUP BY k HAVING sum(v) <> 0",
        Stream.concat(Stream.of("KEY='k'"), Stream.of(options)).toArray(String[]::new));
  }

  void sinkOf(String columns, String query, String... options) throws SQLException {
    sluice.run(
        "DROP QUERY IF EXISTS q",
        "DROP SINK IF EXISTS target",
        "DROP STREAM IF EXISTS s",
        "CREATE STREAM s (" + columns + ") WITH (TYPE='memory')",
        "CREATE SINK target WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='t'" + more(options) + ")",
        "CREATE QUERY q AS INSERT INTO target " + query);
  }

  /** Declares {@code t} as the lookup table {@code m}, and a stream {@code s} of keys {@code k}. */
  void lookup(String columns, String keyType, String... options) throws SQLException {
    sluice.run(
        "DROP TABLE IF EXISTS m",
        "DROP STREAM IF EXISTS s",
        "CREATE STREAM s (k " + keyType + ") WITH (TYPE='memory')",
        "CREATE TABLE m (%s) WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='t', CACHE_TTL='0s'%s)"
            .formatted(columns, more(options)));
  }

  ResultSet join(String column) throws SQLException {
    return sluice.query("SELECT STREAM m.* FROM s JOIN m ON m." + column + " = s.k");
  }

  /** The rows that these keys find, and then each warning. */
  List<String> find(String column, String keys) throws SQLException {
    try (ResultSet rows = join(column)) {
      insert(keys);
      sluice.run("ADVANCE STREAM s TO END");
      List<String> found = new ArrayList<>(Results.rest(rows));
      found.addAll(Results.warnings(rows));
      return found;
    }
  }

  void insert(String rows) throws SQLException {
    sluice.run("INSERT INTO s VALUES " + rows);
  }

  void awaitRows(String sql, String... rows) {
    eventually(() -> assertThat(database.rows(sql)).containsExactlyInAnyOrder(rows));
  }

  void awaitErrors(String... words) {
    for (String each : words) {
      sluice.awaitStatus("sys.errors", each);
    }
  }

  private static String more(String... options) {
    return Stream.of(options).map(option -> ", " + option).collect(Collectors.joining());
  }
}
