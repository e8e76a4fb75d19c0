package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Joins as SQL spells them, against nested loops, under disorder and any interleaving of INSERTs.
 */
class JoinPropertyTest {
  private static final int DELAY = 20;

  private record Event(long id, Long key, long ts) {}

  private record Condition(String sql, BiPredicate<Event, Event> holds) {}

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void everyKindOfJoinGivesWhatNestedLoopsDo(long seed) throws Exception {
    Random random = new Random(seed);
    List<Event> left = events(random);
    List<Event> right = events(random);
    int before = random.nextInt(30);
    int after = random.nextInt(30);
    List<Condition> conditions =
        List.of(
            new Condition(
                "l.k = r.k AND r.ts BETWEEN l.ts - INTERVAL '%d' MILLISECOND AND l.ts + INTERVAL '%d' MILLISECOND"
                    .formatted(before, after),
                (l, r) -> sameKey(l, r) && r.ts >= l.ts - before && r.ts <= l.ts + after),
            new Condition(
                "l.ts < r.ts AND l.ts + INTERVAL '%d' MILLISECOND > r.ts AND l.id > 5 AND r.id <> l.id"
                    .formatted(after),
                (l, r) -> l.ts < r.ts && l.ts + after > r.ts && l.id > 5 && r.id != l.id),
            new Condition("r.k = l.k AND r.id % 3 = 0", (l, r) -> sameKey(l, r) && r.id % 3 == 0),
            new Condition(
                "l.window_end = r.window_end AND l.k = r.k",
                (l, r) -> sameKey(l, r) && l.ts / 50 == r.ts / 50));

    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      database.run(
          "CREATE STREAM a (id BIGINT, k BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
              + " CTI_DELAY='"
              + DELAY
              + "ms')");
      database.run(
          "CREATE STREAM b (id BIGINT, k INT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
              + " CTI_DELAY='"
              + DELAY
              + "ms')");
      Map<String, ResultSet> results = new LinkedHashMap<>();
      Map<String, List<String>> expected = new HashMap<>();
      for (Condition condition : conditions) {
        String side =
            condition.sql.contains("window_end")
                ? "TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '0.05' SECOND))"
                : "%s";
        for (String type : List.of("INNER", "LEFT", "RIGHT", "FULL")) {
          String sql =
              "SELECT IRSTREAM l.id, r.id FROM %s l %s JOIN %s r ON %s"
                  .formatted(side.formatted("a"), type, side.formatted("b"), condition.sql);
          results.put(sql, database.query(sql));
          expected.put(sql, nestedLoops(left, right, type, condition.holds));
        }
      }

      Deque<String> first = inserts("a", left, random);
      Deque<String> second = inserts("b", right, random);
      while (!first.isEmpty() || !second.isEmpty()) {
        database.run(
            (second.isEmpty() || (!first.isEmpty() && random.nextBoolean()) ? first : second)
                .remove());
      }

      for (Map.Entry<String, ResultSet> result : results.entrySet()) {
        assertThat(finalRows(result.getValue()))
            .as(result.getKey())
            .containsExactlyInAnyOrderElementsOf(expected.get(result.getKey()));
      }
    }
  }

  private static boolean sameKey(Event left, Event right) {
    return left.key != null && left.key.equals(right.key);
  }

  private static List<Event> events(Random random) {
    return LongStream.range(0, 40)
        .mapToObj(
            id ->
                new Event(
                    id,
                    random.nextInt(6) == 0 ? null : (Long) random.nextLong(4),
                    10 * id + random.nextInt(DELAY + 10)))
        .toList();
  }

  private static Deque<String> inserts(String stream, List<Event> events, Random random) {
    Deque<String> statements = new ArrayDeque<>();
    for (int from = 0; from < events.size(); ) {
      int to = Math.min(events.size(), from + 1 + random.nextInt(8));
      statements.add(
          events.subList(from, to).stream()
              .map(event -> "(%d, %s, %d)".formatted(event.id, event.key, event.ts))
              .collect(Collectors.joining(", ", "INSERT INTO " + stream + " VALUES ", "")));
      from = to;
    }
    statements.add("ADVANCE STREAM " + stream + " TO END");
    return statements;
  }

  private static List<String> nestedLoops(
      List<Event> left, List<Event> right, String type, BiPredicate<Event, Event> holds) {
    List<String> rows = new ArrayList<>();
    for (Event l : left) {
      right.stream().filter(r -> holds.test(l, r)).forEach(r -> rows.add(l.id + "|" + r.id));
      if (Set.of("LEFT", "FULL").contains(type)
          && right.stream().noneMatch(r -> holds.test(l, r))) {
        rows.add(l.id + "|null");
      }
    }
    for (Event r : right) {
      if (Set.of("RIGHT", "FULL").contains(type)
          && left.stream().noneMatch(l -> holds.test(l, r))) {
        rows.add("null|" + r.id);
      }
    }
    return rows;
  }

  private static List<String> finalRows(ResultSet changes) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (changes.next()) {
      String row = changes.getObject(2) + "|" + changes.getObject(3);
      if (changes.getString("_op").equals("+")) {
        rows.add(row);
      } else {
        assertThat(rows.remove(row)).as("%s was given before it is removed", row).isTrue();
      }
    }
    return rows;
  }
}
