package io.sluice.tck.sql;

import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random events, acknowledgements, edits, reopenings and crashes. Each subscription must have what
 * a list has to which its rows are added.
 */
class SubscriptionPropertyTest {
  /**
   * What one subscription has had, and its open results with the position that each has reached.
   */
  private static final class Model {
    final String name;
    final List<String> rows = new ArrayList<>();
    final Map<ResultSet, Integer> readers = new LinkedHashMap<>();
    int acknowledged;

    Model(String name) {
      this.name = name;
    }

    void add(String row) {
      rows.add(rows.size() + 1 + "|" + row);
    }

    List<String> after(int position) {
      return rows.subList(position, rows.size());
    }
  }

  private final Model filtered = new Model("filtered");
  private final Model windows = new Model("windows");
  private final Model changes = new Model("changes");
  private final List<Model> all = List.of(filtered, windows, changes);
  private final List<Long> unfiltered = new ArrayList<>();
  private final Map<Integer, Long> totals = new HashMap<>();

  @TempDir Path root;
  private long events;
  private long windowSum;
  private int divisor = 1;
  private int factor = 1;
  private boolean paused;

  /**
   * A crash leaves a paused query at its checkpoint, so its backlog has events that gave no row.
   */
  private boolean crashedWhilePaused;

  static LongStream seeds() {
    return LongStream.range(0, Fuzzing.rounds(3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void positionsHaveNoGapAndNoRepeat(long seed) throws Exception {
    Random random = Fuzzing.random(seed);
    boolean stored = seed % 3 > 0;
    Path directory = root.resolve("data");
    for (int life = 0; life < (stored ? 4 : 1); life++) {
      try (Database database =
          stored
              ? new Database(
                  directory, Map.of("checkpointInterval", random.nextBoolean() ? "1h" : "10ms"))
              : new Database()) {
        if (life == 0) {
          database.run(
              "CREATE STREAM s (k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
                  + " TIMESTAMP='ts', RETAIN='1d')",
              "CREATE MATERIALIZED VIEW totals AS SELECT k, SUM(v) AS total FROM s GROUP BY k",
              "CREATE SUBSCRIPTION changes AS SELECT IRSTREAM * FROM totals",
              filter(),
              window());
        }
        for (int step = 0; step < (stored ? 12 : 40); step++) {
          insert(database, random);
          act(database, random, all.get(random.nextInt(all.size())));
        }
        for (Model model : all) {
          check(database, model);
          model.readers.clear();
        }
        insert(database, random);
        if (stored && random.nextInt(3) > 0) {
          directory = StoreFile.crashImage(directory, root.resolve("crash-" + life));
          crashedWhilePaused = paused;
        }
      }
    }
    assertThat(all).allMatch(model -> !model.rows.isEmpty());
  }

  private String filter() {
    return "CREATE OR REPLACE SUBSCRIPTION filtered AS SELECT STREAM v FROM s WHERE MOD(v, %d) = 0"
        .formatted(divisor);
  }

  private String window() {
    return "CREATE OR REPLACE SUBSCRIPTION windows AS SELECT STREAM SUM(v) * %d AS total FROM s GROUP BY TUMBLINGWINDOW(ss, 3)"
        .formatted(factor);
  }

  private void insert(Database database, Random random) throws SQLException {
    StringJoiner values = new StringJoiner(", ");
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      int key = random.nextInt(3);
      long value = ++events;
      values.add("(%d, %d, %d)".formatted(key, value, 1000 * value));
      unfiltered.add(value);
      if (value % 3 == 0) {
        windows.add(String.valueOf(windowSum * factor));
        windowSum = 0;
      }
      windowSum += value;
      if (totals.containsKey(key)) {
        changes.add("-|" + key + "|" + totals.get(key));
      }
      changes.add("+|" + key + "|" + totals.merge(key, value, Long::sum));
    }
    database.run("INSERT INTO s VALUES " + values);
    filterUnlessPaused();
  }

  /** A paused query works through its backlog under the text that it has when it goes on. */
  private void filterUnlessPaused() {
    if (!paused) {
      unfiltered.stream()
          .filter(value -> value % divisor == 0)
          .forEach(value -> filtered.add("" + value));
      unfiltered.clear();
    }
  }

  private void act(Database database, Random random, Model model) throws SQLException {
    int position = random.nextInt(model.rows.size() + 1);
    switch (random.nextInt(8)) {
      case 0, 1 -> {
        try (PreparedStatement acknowledge =
            database.connection().prepareStatement("ACKNOWLEDGE " + model.name + " TO ?")) {
          acknowledge.setInt(1, position);
          acknowledge.execute();
        }
        model.acknowledged = Math.max(model.acknowledged, position);
        database.assertRefused(
            "22000", "ACKNOWLEDGE %s TO %d".formatted(model.name, model.rows.size() + 1));
      }
      case 2 ->
          model.readers.put(
              database.query("SELECT STREAM * FROM " + model.name), model.acknowledged);
      case 3 -> {
        String sql =
            "SELECT STREAM * FROM %s WHERE _position BETWEEN %d AND %d"
                .formatted(model.name, position + 1, model.rows.size());
        if (position < model.acknowledged) {
          database
              .assertRefused("72000", sql)
              .hasMessageContaining("_position > " + model.acknowledged);
        } else {
          assertThat(rest(database.query(sql))).isEqualTo(model.after(position));
        }
      }
      case 4 -> {
        check(database, filtered);
        int next = 1 + random.nextInt(3);
        divisor = crashedWhilePaused ? divisor : next;
        database.run(filter());
      }
      case 5 -> {
        check(database, windows);
        factor = 1 + random.nextInt(3);
        database.run(window());
      }
      case 6 -> {
        check(database, filtered);
        paused = !paused;
        crashedWhilePaused = false;
        database.run((paused ? "PAUSE" : "RESUME") + " QUERY filtered");
        filterUnlessPaused();
      }
      default -> check(database, model);
    }
  }

  private static void check(Database database, Model model) throws SQLException {
    assertThat(database.rows("SELECT * FROM " + model.name))
        .as(model.name)
        .isEqualTo(model.after(model.acknowledged));
    for (Map.Entry<ResultSet, Integer> reader : model.readers.entrySet()) {
      List<String> due = model.after(reader.setValue(model.rows.size()));
      assertThat(take(reader.getKey(), due.size())).as(model.name).isEqualTo(due);
    }
  }
}
