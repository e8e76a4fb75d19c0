package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares SHOW TIMEOUT MATCHES with a regular expression that is run on each key's rows. */
class TimeoutMatchesTest {
  private static final long WITHIN = 40;
  private static final List<String> PATTERNS =
      List.of(
          "A B",
          "A+ B",
          "A B+",
          "A B* C",
          "(A | B){3}",
          "A (B C)+",
          "A X*? C",
          "A X* C",
          "A B{2} | A C? A");

  private record Event(long id, int key, char letter, long time) {}

  @Test
  void aFirstRowTimesOutIfMoreRowsCouldHaveMatched() throws Exception {
    Random random = new Random(1);
    List<Event> events = new ArrayList<>();
    for (long id = 0, time = 0; id < 400; id++, time += 5L * random.nextInt(4)) {
      events.add(new Event(id, random.nextInt(2), (char) ('A' + random.nextInt(3)), time));
    }
    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      database.run(
          "CREATE STREAM e (id BIGINT, k BIGINT, letter STRING, ts DATETIME) WITH (TYPE='memory',"
              + " TIMESTAMP='ts')");
      Map<String, ResultSet> open = new LinkedHashMap<>();
      for (String pattern : PATTERNS) {
        open.put(pattern, database.query(query(pattern)));
      }
      database.run(
          events.stream()
              .map(
                  event ->
                      "(%d, %d, '%s', %d)".formatted(event.id, event.key, event.letter, event.time))
              .collect(Collectors.joining(", ", "INSERT INTO e VALUES ", "")));
      database.run("ADVANCE STREAM e TO END");

      for (String pattern : PATTERNS) {
        List<Long> expected = new ArrayList<>();
        events.stream()
            .collect(Collectors.groupingBy(Event::key))
            .values()
            .forEach(rows -> search(pattern, rows, expected));
        assertThat(Database.longs(open.get(pattern)))
            .as(pattern)
            .containsExactlyInAnyOrderElementsOf(expected);
      }
    }
  }

  private static String query(String pattern) {
    return """
    SELECT STREAM span FROM e MATCH_RECOGNIZE (
      PARTITION BY k MEASURES 1000 * FIRST(id) + LAST(id) AS span
      ONE ROW PER MATCH SHOW TIMEOUT MATCHES
      PATTERN (%s) WITHIN INTERVAL '0.04' SECOND DEFINE %s)
    """
        .formatted(
            pattern,
            Stream.of("A", "B", "C")
                .filter(pattern::contains)
                .map(letter -> letter + " AS letter = '" + letter + "'")
                .collect(Collectors.joining(", ")));
  }

  private static void search(String pattern, List<Event> rows, List<Long> spans) {
    Pattern regex = Pattern.compile(pattern.replace(" ", "").replace('X', '.'));
    for (int first = 0; first < rows.size(); ) {
      long end = rows.get(first).time + WITHIN;
      String letters =
          rows.stream()
              .skip(first)
              .takeWhile(row -> row.time < end)
              .map(row -> String.valueOf(row.letter))
              .collect(Collectors.joining());
      Matcher matcher = regex.matcher(letters);
      boolean matched = matcher.lookingAt();
      if (matched || matcher.hitEnd()) {
        int length = matched ? matcher.end() : letters.length();
        spans.add(1000 * rows.get(first).id + rows.get(first + length - 1).id);
      }
      first += matched ? matcher.end() : 1;
    }
  }
}
