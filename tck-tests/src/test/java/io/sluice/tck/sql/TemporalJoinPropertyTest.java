package io.sluice.tck.sql;

import static io.sluice.tck.Results.rest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.sluice.tck.Patience;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Each event meets the table of its moment: live, after crashes, in a replay and in a later view.
 */
@ResourceLock(Fuzzing.PROCESSOR)
class TemporalJoinPropertyTest {
  private static final int KEYS = 4;
  private static final int PHASES = 3;

  private record Rule(int id, Integer k, int most) {}

  /** An event, with the table as it was when the event arrived. */
  private record Reading(int id, Integer k, int v, long ts, List<Rule> table) {
    List<Rule> rules() {
      return table.stream().filter(rule -> k != null && k.equals(rule.k)).toList();
    }
  }

  /** A query without its SELECT, whose two columns are numbers. */
  private record Shape(String sql, Function<List<Reading>, List<String>> rows) {
    boolean hasPast() {
      return !sql.contains("strictest");
    }

    boolean onlyEnters() {
      return !sql.contains("#");
    }
  }

  private static final List<Shape> SHAPES =
      List.of(
          eachEvent(
              "s.id, t.id AS x FROM s JOIN t ON t.k = s.k WHERE s.v > t.most",
              event -> event.rules().stream().filter(rule -> event.v > rule.most).map(Rule::id)),
          eachEvent(
              "s.id, t.most AS x FROM t RIGHT JOIN s ON t.k = s.k AND t.most > 2 AND s.v <> t.most",
              event ->
                  padded(
                      event.rules().stream()
                          .map(Rule::most)
                          .filter(most -> most > 2 && most != event.v))),
          eachEvent(
              "s.id, t.id AS x FROM t, s WHERE s.v BETWEEN t.most AND t.most + 1",
              event ->
                  event.table.stream()
                      .filter(rule -> event.v - rule.most == 0 || event.v - rule.most == 1)
                      .map(Rule::id)),
          eachEvent(
              "e.id, b.twice AS x FROM large e LEFT JOIN doubled b ON b.k = e.k",
              event ->
                  event.v < 3
                      ? Stream.empty()
                      : padded(
                          event.rules().stream()
                              .filter(rule -> rule.id > 1)
                              .map(rule -> 2 * rule.most))),
          eachEvent(
              "s.id, g.n AS x FROM s JOIN (SELECT k, COUNT(*) AS n FROM t GROUP BY k) g USING (k)",
              event -> Stream.of(event.rules().size()).filter(count -> count > 0)),
          eachEvent(
              "s.id, b.id AS x FROM s JOIN t a ON a.k = s.k JOIN t b ON b.id = a.most",
              event ->
                  event.rules().stream()
                      .flatMap(
                          first ->
                              event.table.stream().map(Rule::id).filter(id -> id == first.most))),
          eachEvent(
              "s.id, w.most AS x FROM s JOIN strictest FOR SYSTEM_TIME AS OF s.ts w ON w.k = s.k",
              event -> event.rules().stream().map(Rule::most).min(Integer::compare).stream()),
          new Shape(
              "MIN(s.id) AS id, SUM(most) AS x FROM s JOIN t ON t.k = s.k GROUP BY TUMBLE(s.ts,"
                  + " INTERVAL '1' SECOND)",
              TemporalJoinPropertyTest::sums),
          new Shape(
              "MIN(e.id) AS id, SUM(most) AS x FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL"
                  + " '1' SECOND)) e JOIN t ON t.k = e.k GROUP BY window_start, window_end",
              TemporalJoinPropertyTest::sums),
          new Shape(
              "e.v AS id, t.most AS x FROM s#length(9) e LEFT JOIN t ON t.k = e.k",
              events ->
                  events.stream()
                      .skip(Math.max(0, events.size() - 9))
                      .flatMap(
                          event ->
                              padded(event.rules().stream().map(Rule::most))
                                  .map(most -> event.v + "|" + most))
                      .toList()));

  @TempDir Path root;

  private final Map<Integer, Rule> table = new TreeMap<>();
  private final List<Reading> events = new ArrayList<>();

  @Test
  void everyReaderGetsTheRowsOfTheReference() throws Exception {
    for (int round = 0; round < Fuzzing.rounds(1); round++) {
      table.clear();
      events.clear();
      run(Fuzzing.random(round), root.resolve("round-" + round));
    }
  }

  private void run(Random random, Path first) throws Exception {
    Map<String, Object> settings = Map.of("checkpointInterval", "200ms");
    Path directory = first;
    for (int phase = 0; phase < PHASES; phase++) {
      try (Database database = new Database(directory, settings)) {
        if (phase == 0) {
          define(database);
        }
        if (phase == PHASES - 1) {
          finish(database, random);
        } else {
          change(database, random);
          if (phase == 0 || random.nextBoolean()) {
            directory = StoreFile.crashImage(directory, Path.of(first + "-crash-" + phase));
          }
        }
      }
    }
  }

  private static void define(Database database) throws SQLException {
    database.run(
        "CREATE STREAM s (id BIGINT, k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
            + " TIMESTAMP='ts', RETAIN='1d')",
        "CREATE TABLE t (id BIGINT PRIMARY KEY, k INTEGER, most BIGINT)",
        "CREATE STREAM large AS SELECT STREAM id, k FROM s WHERE v >= 3",
        "CREATE VIEW doubled AS SELECT k, 2 * most AS twice FROM t WHERE id > 1",
        "CREATE MATERIALIZED VIEW strictest AS SELECT k, MIN(most) AS most FROM t GROUP BY k");
    for (int index = 0; index < SHAPES.size(); index++) {
      String sql = SHAPES.get(index).sql;
      database.run("CREATE MATERIALIZED VIEW early%d AS SELECT %s".formatted(index, sql));
      if (SHAPES.get(index).onlyEnters()) {
        database.run(
            "CREATE STREAM out%d (id BIGINT, x BIGINT) WITH (TYPE='memory', RETAIN='1d')"
                .formatted(index),
            "CREATE QUERY q%d AS INSERT INTO out%d SELECT STREAM %s".formatted(index, index, sql));
      }
    }
  }

  private void finish(Database database, Random random) throws SQLException {
    List<Runnable> checks = new ArrayList<>();
    int past = events.size();
    for (int index = 0; index < SHAPES.size(); index++) {
      Shape shape = SHAPES.get(index);
      int replayedFrom = shape.hasPast() ? 0 : past;
      database.run("CREATE MATERIALIZED VIEW late%d AS SELECT %s".formatted(index, shape.sql));
      checks.add(check(shape, "view", 0, selecting(database, "early" + index)));
      checks.add(check(shape, "later view", replayedFrom, selecting(database, "late" + index)));
      if (shape.onlyEnters()) {
        ResultSet live = database.query("SELECT STREAM " + shape.sql);
        ResultSet replay = database.query("SELECT /*+ REPLAY('1h') */ STREAM " + shape.sql);
        checks.add(check(shape, "live", past, () -> rest(live)));
        checks.add(check(shape, "replay", replayedFrom, () -> rest(replay)));
        Runnable standing = check(shape, "standing", 0, selecting(database, "out" + index));
        checks.add(() -> Patience.await().untilAsserted(standing::run));
      }
    }
    change(database, random);
    database.run("ADVANCE STREAM s TO END");
    checks.forEach(Runnable::run);
  }

  private static Callable<List<String>> selecting(Database database, String name) {
    return () -> database.rows("SELECT id, x FROM " + name);
  }

  private Runnable check(Shape shape, String reader, int from, Callable<List<String>> rows) {
    return () ->
        assertThat(assertDoesNotThrow(rows::call))
            .as("%s of %s", reader, shape.sql)
            .containsExactlyInAnyOrderElementsOf(
                shape.rows.apply(events.subList(from, events.size())));
  }

  private void change(Database database, Random random) throws SQLException {
    for (int step = 0; step < 30; step++) {
      database.run(random.nextInt(5) < 2 ? insertEvents(random) : changeTable(random));
    }
  }

  private String insertEvents(Random random) {
    StringJoiner sql = new StringJoiner(", ", "INSERT INTO s VALUES ", "");
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      Reading event =
          new Reading(
              events.size(),
              key(random),
              random.nextInt(8),
              150L * events.size(),
              List.copyOf(table.values()));
      events.add(event);
      sql.add("(%d, %s, %d, %d)".formatted(event.id, event.k, event.v, event.ts));
    }
    return sql.toString();
  }

  private String changeTable(Random random) {
    Rule rule = new Rule(random.nextInt(8), key(random), random.nextInt(8));
    if (!table.containsKey(rule.id)) {
      table.put(rule.id, rule);
      return "INSERT INTO t VALUES (%d, %s, %d)".formatted(rule.id, rule.k, rule.most);
    }
    int choice = random.nextInt(4);
    if (choice == 0) {
      table.remove(rule.id);
      return "DELETE FROM t WHERE id = " + rule.id;
    }
    if (choice == 1) {
      table.replaceAll((id, old) -> new Rule(id, old.k, (old.most + 1) % 8));
      return "UPDATE t SET most = MOD(most + 1, 8)";
    }
    table.put(rule.id, rule);
    return "UPDATE t SET k = %s, most = %d WHERE id = %d".formatted(rule.k, rule.most, rule.id);
  }

  private static Integer key(Random random) {
    int key = random.nextInt(KEYS + 1);
    return key == KEYS ? null : key;
  }

  private static Shape eachEvent(String sql, Function<Reading, Stream<?>> partners) {
    return new Shape(
        sql,
        all ->
            all.stream()
                .flatMap(event -> partners.apply(event).map(x -> event.id + "|" + x))
                .toList());
  }

  private static Stream<?> padded(Stream<?> partners) {
    List<?> all = partners.toList();
    return all.isEmpty() ? Stream.of("null") : all.stream();
  }

  private static List<String> sums(List<Reading> all) {
    return all.stream()
        .filter(event -> !event.rules().isEmpty())
        .collect(Collectors.groupingBy(event -> event.ts / 1000))
        .values()
        .stream()
        .map(
            window ->
                window.get(0).id
                    + "|"
                    + window.stream()
                        .flatMap(event -> event.rules().stream())
                        .mapToInt(Rule::most)
                        .sum())
        .toList();
  }
}
