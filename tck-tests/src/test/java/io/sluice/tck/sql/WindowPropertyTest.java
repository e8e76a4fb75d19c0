package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import io.sluice.tck.sql.Timeline.Event;
import io.sluice.tck.sql.Timeline.Window;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every spelling of a window gives what a naive recomputation gives, whatever the disorder. Late
 * events are dropped.
 */
@ResourceLock(Fuzzing.PROCESSOR)
class WindowPropertyTest {
  private static final long NEVER = 1_000_000;
  private static final String AGGREGATES =
      "COUNT(*), SUM(v), MIN(v), COUNT(DISTINCT v), MAX(id) FILTER (WHERE v > 4), LAST_VALUE(id)";

  private final Map<String, List<String>> expectations = new LinkedHashMap<>();
  private Random random;
  private Timeline timeline;
  private String columns;

  static LongStream seeds() {
    return LongStream.range(0, Fuzzing.rounds(3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void tableFunctions(long seed) throws SQLException {
    begin(seed);
    int slide = random.nextInt(1, 6);
    int size = random.nextInt(1, 12);
    int offset = random.nextInt(slide);
    tableFunction(call("TUMBLE", "", slide, offset), timeline.hop(slide, slide, offset));
    tableFunction(call("HOP", "", slide, size, offset), timeline.hop(slide, size, offset));
    tableFunction(call("CUMULATE", "", slide, 3 * slide), timeline.cumulate(slide, 3L * slide));
    tableFunction(call("SESSION", "", slide), Timeline.sessions(timeline.ordered(), slide, NEVER));
    tableFunction(
        call("SESSION", " PARTITION BY k", slide), sessionsByKey(timeline.ordered(), slide));
    tableFunction("SNAPSHOT(TABLE s)", timeline.snapshots());
    check();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void groupWindows(long seed) throws SQLException {
    begin(seed + 300);
    int slide = random.nextInt(1, 6);
    int size = random.nextInt(1, 12);
    groupWindow("TUMBLE", seconds(size), timeline.hop(size, size, 0));
    groupWindow("HOP", seconds(slide, size), timeline.hop(slide, size, 0));
    groupWindow(
        "SESSION",
        seconds(slide),
        sessionsByKey(timeline.ordered().stream().filter(Event::isPositive).toList(), slide));
    ekuiper("TUMBLINGWINDOW(ss, %d)".formatted(size), timeline.hop(size, size, 0));
    ekuiper("HOPPINGWINDOW(ss, %d, %d)".formatted(size, slide), timeline.hop(slide, size, -size));
    ekuiper("SLIDINGWINDOW(ss, %d)".formatted(size), timeline.sliding(size));
    ekuiper(
        "SESSIONWINDOW(ss, %d, %d)".formatted(size + slide, slide),
        Timeline.sessions(timeline.ordered(), slide, size + slide));
    ekuiper("COUNTWINDOW(%d)".formatted(size), timeline.counted(size, size));
    ekuiper("COUNTWINDOW(%d, %d)".formatted(size, slide), timeline.counted(size, slide));
    check();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void overAndRanking(long seed) throws SQLException {
    begin(seed + 600);
    int reach = random.nextInt(6);
    over(
        "ROWS %d PRECEDING".formatted(reach),
        (events, at) -> events.subList(Math.max(0, at - reach), at + 1));
    over("ROWS UNBOUNDED PRECEDING", (events, at) -> events.subList(0, at + 1));
    over(
        "ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING",
        (events, at) -> events.subList(Math.max(0, at - 3), at));
    over(
        "RANGE " + seconds(reach + 1) + " PRECEDING",
        (events, at) -> within(events, at, reach + 1));
    over("", (events, at) -> within(events, at, NEVER));
    expect(
        "SELECT STREAM id, LAG(v, 2, -9) OVER w, ROW_NUMBER() OVER w FROM s WINDOW w AS (PARTITION"
            + " BY k ORDER BY ts)",
        eachOfItsKey(
            (events, at) ->
                row(events.get(at).id(), at < 2 ? "-9" : events.get(at - 2).v(), at + 1)));
    expect(
        "SELECT STREAM id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) AS n FROM"
            + " s) WHERE n = 1",
        Timeline.byKey(timeline.ordered()).stream().map(events -> row(events.get(0).id())));
    expect(
        "SELECT IRSTREAM id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS"
            + " n FROM s) WHERE n = 1",
        Timeline.byKey(timeline.ordered()).stream()
            .map(events -> row(events.get(events.size() - 1).id())));
    expect(
        """
        SELECT IRSTREAM id, n FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v, id) AS n FROM s)
        WHERE n <= 3\
        """,
        Timeline.byKey(timeline.onTime()).stream().flatMap(WindowPropertyTest::lowestThree));
    expect(
        """
        SELECT STREAM id, n FROM (
          SELECT id, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY v, id) AS n FROM TABLE(%s))
        WHERE n <= 3\
        """
            .formatted(call("HOP", "", 2, 6)),
        timeline.hop(2, 6, 0).stream().flatMap(window -> lowestThree(window.events())));
    check();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nestedAndUnwindowedGroups(long seed) throws SQLException {
    begin(seed + 900);
    List<Event> all = timeline.onTime();
    expect(
        "SELECT STREAM k, COUNT(*), SUM(v) FROM s GROUP BY k",
        Timeline.byKey(all).stream()
            .flatMap(
                events ->
                    IntStream.rangeClosed(1, events.size())
                        .mapToObj(n -> row(events.get(0).k(), n, sum(events.subList(0, n))))));
    expect(
        "SELECT STREAM DISTINCT k, v FROM s",
        all.stream().map(event -> row(event.k(), event.v())).distinct());
    expect(
        "SELECT IRSTREAM * FROM (SELECT MAX(c), SUM(c), COUNT(*) FROM (SELECT k, COUNT(*) AS c FROM"
            + " s GROUP BY k))",
        Stream.of(
            row(
                Timeline.byKey(all).stream().mapToInt(List::size).max().orElseThrow(),
                all.size(),
                Timeline.byKey(all).size())));
    expect(
        """
        SELECT STREAM UNIX_SECONDS(window_start), SUM(total) FROM TABLE(TUMBLE(
          (SELECT window_start AS began, SUM(v) AS total FROM TABLE(%s) GROUP BY window_start, window_end, k),
          DESCRIPTOR(began), INTERVAL '6' SECOND)) GROUP BY window_start, window_end\
        """
            .formatted(call("TUMBLE", "", 2)),
        filled(timeline.hop(6, 6, 0)).map(window -> row(window.start(), sum(window.events()))));
    expect(
        """
        SELECT STREAM UNIX_SECONDS(window_start), COUNT(*) FROM TABLE(TUMBLE(
          (SELECT ts FROM s UNION ALL SELECT ts FROM s WHERE v > 0), DESCRIPTOR(ts), INTERVAL '4' SECOND))
        GROUP BY window_start, window_end\
        """,
        filled(timeline.hop(4, 4, 0))
            .map(
                window ->
                    row(
                        window.start(),
                        window.events().size() + window.where(Event::isPositive).events().size())));
    check();
  }

  /** Every third seed runs on a schemaless stream. */
  private void begin(long seed) {
    random = Fuzzing.random(seed);
    timeline = new Timeline(random);
    columns = seed % 3 == 2 ? "" : "id INT, k STRING, v BIGINT, ts DATETIME";
  }

  private void tableFunction(String call, List<Window> windows) {
    String select = "SELECT STREAM UNIX_SECONDS(window_start), UNIX_SECONDS(window_end), ";
    expect(
        select
            + AGGREGATES
            + " FROM TABLE("
            + call
            + ") GROUP BY window_start, window_end"
            + (call.contains("PARTITION") ? ", k" : ""),
        filled(windows)
            .map(window -> row(window.start(), window.end(), aggregates(window.events()))));
    expect(
        select
            + "k, COUNT(*), SUM(v) FROM TABLE("
            + call
            + ") WHERE v > 0 GROUP BY k, window_start, window_end",
        positiveGroups(windows)
            .map(
                group ->
                    row(
                        group.start(),
                        group.end(),
                        group.events().get(0).k(),
                        group.events().size(),
                        sum(group.events()))));
    expect(
        select + "id FROM TABLE(" + call + ") WHERE v > 0",
        windows.stream()
            .flatMap(
                window ->
                    window.where(Event::isPositive).events().stream()
                        .map(event -> row(window.start(), window.end(), event.id()))));
  }

  private void groupWindow(String name, String lengths, List<Window> windows) {
    expect(
        """
        SELECT STREAM UNIX_SECONDS(%1$s_START(ts, %2$s)), UNIX_SECONDS(%1$s_END(ts, %2$s)), k, %3$s
        FROM s WHERE v > 0 GROUP BY %1$s(ts, %2$s), k\
        """
            .formatted(name, lengths, AGGREGATES),
        positiveGroups(windows)
            .map(
                group ->
                    row(
                        group.start(),
                        group.end(),
                        group.events().get(0).k(),
                        aggregates(group.events()))));
  }

  private void ekuiper(String window, List<Window> windows) {
    expect(
        "SELECT STREAM " + AGGREGATES + " FROM s GROUP BY " + window,
        filled(windows).map(each -> aggregates(each.events())));
    expect(
        "SELECT STREAM id, SUM(v) FROM s WHERE v > 0 GROUP BY k, "
            + window
            + " HAVING COUNT(*) <> 2",
        positiveGroups(windows)
            .map(Window::events)
            .filter(events -> events.size() != 2)
            .map(events -> row(events.get(0).id(), sum(events))));
    expect(
        "SELECT STREAM id, k FROM s WHERE v > 0 GROUP BY " + window,
        windows.stream()
            .flatMap(each -> each.where(Event::isPositive).events().stream())
            .map(event -> row(event.id(), event.k())));
  }

  private void over(String frame, BiFunction<List<Event>, Integer, List<Event>> members) {
    expect(
        """
        SELECT STREAM id, COUNT(*) OVER w, SUM(v) OVER w, MIN(v) OVER w
        FROM s WINDOW w AS (PARTITION BY k ORDER BY ts %s)\
        """
            .formatted(frame),
        eachOfItsKey(
            (events, at) -> {
              List<Event> inFrame = members.apply(events, at);
              return row(events.get(at).id(), inFrame.size(), sum(inFrame), minimum(inFrame));
            }));
  }

  private Stream<String> eachOfItsKey(BiFunction<List<Event>, Integer, String> row) {
    return Timeline.byKey(timeline.ordered()).stream()
        .flatMap(events -> IntStream.range(0, events.size()).mapToObj(at -> row.apply(events, at)));
  }

  private void expect(String sql, Stream<String> rows) {
    expectations.put(sql, rows.sorted().toList());
  }

  private void check() throws SQLException {
    List<String> faults = new ArrayList<>();
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (%s) WITH (TYPE='memory', TIMESTAMP='ts', CTI_DELAY='%ds', LATE_POLICY='drop')"
              .formatted(columns, timeline.delay()));
      Map<String, ResultSet> results = new LinkedHashMap<>();
      for (String sql : expectations.keySet()) {
        results.put(sql, database.query(sql));
      }
      insertInRandomPieces(database);
      database.run("ADVANCE STREAM s TO END");
      for (Map.Entry<String, ResultSet> result : results.entrySet()) {
        List<String> rows = Results.rest(result.getValue());
        List<String> actual =
            (result.getKey().contains("IRSTREAM") ? applyChanges(rows) : rows)
                .stream().sorted().toList();
        List<String> expected = expectations.get(result.getKey());
        if (!actual.equals(expected)) {
          faults.add(
              "%s%n  lacks %s%n  adds %s"
                  .formatted(
                      result.getKey(), without(expected, actual), without(actual, expected)));
        }
      }
    }
    assertThat(String.join("\n", faults)).isEmpty();
  }

  private void insertInRandomPieces(Database database) throws SQLException {
    List<String> values =
        timeline.arrivals().stream()
            .map(
                event ->
                    "(%d, %s, %s, %d)"
                        .formatted(
                            event.id(),
                            event.k() == null ? "NULL" : "'" + event.k() + "'",
                            event.v(),
                            event.t() * 1000))
            .toList();
    for (int from = 0; from < values.size(); ) {
      int to = Math.min(values.size(), from + 1 + random.nextInt(random.nextBoolean() ? 2 : 40));
      database.run(
          "INSERT INTO s (id, k, v, ts) VALUES " + String.join(", ", values.subList(from, to)));
      from = to;
    }
  }

  private static List<String> applyChanges(List<String> changes) {
    List<String> rows = new ArrayList<>();
    for (String change : changes) {
      if (change.startsWith("+")) {
        rows.add(change.substring(2));
      } else {
        assertThat(rows.remove(change.substring(2))).as("%s was given before", change).isTrue();
      }
    }
    return rows;
  }

  private static List<String> without(List<String> rows, List<String> others) {
    List<String> rest = new ArrayList<>(rows);
    others.forEach(rest::remove);
    return rest.stream().limit(5).toList();
  }

  private static List<Window> sessionsByKey(List<Event> events, long gap) {
    return Timeline.byKey(events).stream()
        .flatMap(ofKey -> Timeline.sessions(ofKey, gap, NEVER).stream())
        .toList();
  }

  private static Stream<Window> filled(List<Window> windows) {
    return windows.stream().filter(window -> !window.events().isEmpty());
  }

  private static Stream<Window> positiveGroups(List<Window> windows) {
    return windows.stream()
        .flatMap(
            window ->
                Timeline.byKey(window.where(Event::isPositive).events()).stream()
                    .map(events -> new Window(window.start(), window.end(), events)));
  }

  private static List<Event> within(List<Event> events, int at, long seconds) {
    long now = events.get(at).t();
    return events.stream().filter(event -> event.t() <= now && event.t() >= now - seconds).toList();
  }

  private static Stream<String> lowestThree(List<Event> events) {
    List<Event> lowest =
        events.stream()
            .sorted(
                Comparator.comparing(Event::v, Comparator.nullsLast(Long::compare))
                    .thenComparingInt(Event::id))
            .limit(3)
            .toList();
    return lowest.stream().map(event -> row(event.id(), lowest.indexOf(event) + 1));
  }

  private static String aggregates(List<Event> events) {
    return row(
        events.size(),
        sum(events),
        minimum(events),
        values(events).distinct().count(),
        events.stream()
            .filter(event -> event.v() != null && event.v() > 4)
            .map(Event::id)
            .max(Integer::compare)
            .orElse(null),
        events.get(events.size() - 1).id());
  }

  private static Long sum(List<Event> events) {
    return values(events).reduce(Long::sum).orElse(null);
  }

  private static Long minimum(List<Event> events) {
    return values(events).min(Long::compare).orElse(null);
  }

  private static Stream<Long> values(List<Event> events) {
    return events.stream().map(Event::v).filter(Objects::nonNull);
  }

  private static String call(String function, String partition, int... lengths) {
    return "%s(TABLE s%s, DESCRIPTOR(ts), %s)".formatted(function, partition, seconds(lengths));
  }

  private static String seconds(int... lengths) {
    return IntStream.of(lengths)
        .mapToObj(length -> "INTERVAL '" + length + "' SECOND")
        .collect(Collectors.joining(", "));
  }

  private static String row(Object... values) {
    return Arrays.stream(values).map(String::valueOf).collect(Collectors.joining("|"));
  }
}
