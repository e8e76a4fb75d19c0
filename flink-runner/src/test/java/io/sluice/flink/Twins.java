package io.sluice.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import io.sluice.tck.outside.Sluice;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A query that runs on both engines, each into a table of its own.
 *
 * @param columns of the tables
 * @param key of the sinks
 */
record Twins(String name, String columns, String key, String select) {
  /** One of each kind of stage and exchange, over a stream of {@link Readings} named {@code r}. */
  static final List<Twins> ALL =
      List.of(
          new Twins(
              "totals",
              "device VARCHAR, n BIGINT, total BIGINT",
              "device",
              "SELECT STREAM device, COUNT(*) AS n, SUM(v) AS total FROM r GROUP BY device"),
          new Twins(
              "hops",
              "hall BIGINT, ended BIGINT, n BIGINT, kinds BIGINT",
              "hall, ended",
              "SELECT STREAM hall, window_end AS ended, COUNT(*) AS n, COUNT(DISTINCT device) AS"
                  + " kinds FROM TABLE(HOP(TABLE r, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL"
                  + " '10' SECOND)) GROUP BY hall, window_start, window_end"),
          new Twins(
              "busiest",
              "ended BIGINT, most BIGINT",
              "ended",
              "SELECT STREAM window_end AS ended, MAX(n) AS most FROM (SELECT device, window_start,"
                  + " window_end, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE r, DESCRIPTOR(ts), INTERVAL"
                  + " '3' SECOND)) GROUP BY device, window_start, window_end) GROUP BY"
                  + " window_start, window_end"),
          new Twins(
              "spread",
              "n BIGINT, devices BIGINT",
              "n",
              "SELECT STREAM n, COUNT(*) AS devices FROM (SELECT device, COUNT(*) AS n FROM r GROUP"
                  + " BY device) GROUP BY n"),
          new Twins(
              "latest",
              "hall BIGINT, total BIGINT",
              "hall",
              "SELECT STREAM hall, SUM(v) AS total FROM r#time(1 day) GROUP BY hall"),
          new Twins(
              "pairs",
              "earlier BIGINT, later BIGINT",
              "earlier, later",
              "SELECT STREAM a.ts AS earlier, b.ts AS later FROM r a LEFT JOIN r b ON a.v = b.v AND"
                  + " b.ts > a.ts AND b.ts <= a.ts + INTERVAL '1' SECOND WHERE a.v < 20"),
          new Twins(
              "rises",
              "hall BIGINT, began BIGINT, peak BIGINT",
              "hall, began",
              "SELECT STREAM hall, began, peak FROM r MATCH_RECOGNIZE (PARTITION BY hall ORDER BY"
                  + " ts MEASURES A.ts AS began, LAST(B.v) AS peak PATTERN (A B{3,}) DEFINE B AS v"
                  + " > PREV(v))"));

  void createTables(Warehouse warehouse) throws SQLException {
    for (String engine : List.of("local", "flink")) {
      warehouse.run("CREATE TABLE %s_%s (%s, UNIQUE (%s))".formatted(name, engine, columns, key));
    }
  }

  String[] statements(int parallelism) {
    return new String[] {
      sink("local"),
      sink("flink"),
      "CREATE QUERY %s_here AS INSERT INTO %1$s_local %s".formatted(name, select),
      "CREATE QUERY %s WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=%d) AS INSERT INTO %1$s_flink %3$s"
          .formatted(name, parallelism, select)
    };
  }

  /** Once the local query has come to this CTI. */
  void awaitSameRows(Warehouse warehouse, Connection gateway, long cti) {
    Sluice.eventually(
        () -> {
          assertThat(
                  Results.rows(
                      gateway,
                      "SELECT CAST(cti AS BIGINT) >= "
                          + cti
                          + " FROM sys.streams WHERE name = 'r'"))
              .containsExactly("true");
          assertThat(
                  Results.rows(
                      gateway, "SELECT backlog FROM sys.queries WHERE id = '" + name + "_here'"))
              .containsExactly("0");
          assertThat(warehouse.rows(name + "_flink"))
              .as(
                  "%s",
                  Results.rows(
                      gateway,
                      "SELECT id, state, problem, late FROM sys.queries WHERE id = '" + name + "'"))
              .isNotEmpty()
              .isEqualTo(warehouse.rows(name + "_local"));
        });
  }

  private String sink(String engine) {
    return "CREATE SINK %s_%s WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='%1$s_%2$s', KEY='%3$s')"
        .formatted(name, engine, key);
  }
}
