package io.sluice.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventBean;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.espertech.esper.runtime.client.EPStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the rows of random patterns, and of output clauses, with those of the real Esper. */
class EsperPatternsTest {
  private static final int PATTERNS = 40;
  private static final int EVENTS = 120;
  private static final long START = 1_000;
  private static final long END = 3_000;

  private record Event(long id, long kind, long k, long v, long ts) {
    String stream() {
      return "S" + kind % 2;
    }
  }

  static LongStream seeds() {
    return LongStream.range(
        Long.getLong("seed", 1), Long.getLong("seed", 1) + Long.getLong("seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesTheRowsOfEsper(long seed) throws Exception {
    Random random = new Random(seed);
    compare(
        Stream.generate(() -> new RandomPattern(random))
            .filter(pattern -> !pattern.columns.isEmpty())
            .limit(PATTERNS)
            .map(
                pattern ->
                    "%s from pattern [%s]"
                        .formatted(String.join(", ", pattern.columns), pattern.text))
            .toList(),
        random,
        true);
  }

  @Test
  void outputClausesGiveTheRowsOfEsper() throws Exception {
    List<String> queries = new ArrayList<>();
    for (String rate : List.of("every 70 msec", "every 3 events")) {
      for (String which : List.of("", "first", "last", "all", "snapshot")) {
        String clause = " output " + which + " " + rate;
        queries.add("sum(v) from S0#length(4)" + clause);
        queries.add("k, sum(v) from S0 group by k" + clause);
        if (!which.equals("snapshot")) {
          queries.add("id from S0 where v > 1" + clause);
        }
      }
    }
    queries.add("k, count(*) from S0#time(100 msec) group by k output last every 70 msec");
    queries.add("id, sum(v) from S0 group by k output last every 70 msec");
    compare(queries, new Random(1), false);
  }

  /** The queries lack their SELECT. An output clause gives rows no time that a query can read. */
  private static void compare(List<String> queries, Random random, boolean timed) throws Exception {
    List<Event> events = new ArrayList<>();
    // A pattern starts at the first event of its streams, and Esper's when it is deployed.
    events.add(new Event(0, RandomPattern.KINDS + 2, -9, -9, START));
    events.add(new Event(0, RandomPattern.KINDS + 1, -7, -7, START));
    for (long ts = START + 5; events.size() < EVENTS; ts += 5 + 5 * random.nextInt(3)) {
      events.add(
          new Event(
              events.size(),
              random.nextInt(RandomPattern.KINDS + 1),
              random.nextInt(3),
              random.nextInt(4),
              ts));
    }

    List<List<String>> expected =
        onEsper(select(timed ? "current_timestamp" : "0", queries), events);
    List<List<String>> actual = onSluice(select(timed ? "rowtime" : "0", queries), events);

    for (int index = 0; index < queries.size(); index++) {
      if (queries.get(index).endsWith("events") && !queries.get(index).contains("first")) {
        // The end of the input gives the rows of the last, incomplete count too.
        List<String> rows = actual.get(index);
        assertThat(rows.size() - expected.get(index).size()).as(queries.get(index)).isBetween(0, 4);
        rows.subList(expected.get(index).size(), rows.size()).clear();
      }
    }
    assertThat(expected.stream().filter(rows -> !rows.isEmpty()))
        .hasSizeGreaterThan(queries.size() / 2);
    assertSoftly(
        softly -> {
          for (int index = 0; index < queries.size(); index++) {
            softly
                .assertThat(actual.get(index).stream().sorted().toList())
                .as(queries.get(index))
                .isEqualTo(expected.get(index).stream().sorted().toList());
          }
        });
  }

  private static List<String> select(String time, List<String> queries) {
    return queries.stream().map(query -> "select " + time + ", " + query).toList();
  }

  private static List<List<String>> onEsper(List<String> queries, List<Event> events)
      throws Exception {
    Configuration configuration = new Configuration();
    for (String stream : List.of("S0", "S1")) {
      configuration
          .getCommon()
          .addEventType(
              stream,
              new String[] {"id", "kind", "k", "v"},
              new Object[] {Long.class, Long.class, Long.class, Long.class});
    }
    configuration.getRuntime().getThreading().setInternalTimerEnabled(false);
    EPRuntime runtime = EPRuntimeProvider.getRuntime(UUID.randomUUID().toString(), configuration);
    try {
      EPEventService service = runtime.getEventService();
      service.advanceTime(START);
      String module = String.join(";\n", queries);
      EPCompiled compiled =
          EPCompilerProvider.getCompiler().compile(module, new CompilerArguments(configuration));
      List<List<String>> results = new ArrayList<>();
      for (EPStatement statement :
          runtime.getDeploymentService().deploy(compiled).getStatements()) {
        List<String> rows = new ArrayList<>();
        results.add(rows);
        statement.addListener(
            (matches, removed, unusedStatement, unusedRuntime) -> {
              // A period of an output clause that has no rows gives null.
              for (EventBean match : matches == null ? new EventBean[0] : matches) {
                rows.add(
                    Stream.of(match.getEventType().getPropertyNames())
                        .map(name -> String.valueOf(((Map<?, ?>) match.getUnderlying()).get(name)))
                        .collect(Collectors.joining("|")));
              }
            });
      }
      for (Event event : events) {
        service.advanceTimeSpan(event.ts);
        service.sendEventObjectArray(
            new Object[] {event.id, event.kind, event.k, event.v}, event.stream());
      }
      service.advanceTimeSpan(END);
      return results;
    } finally {
      runtime.destroy();
    }
  }

  private static List<List<String>> onSluice(List<String> queries, List<Event> events)
      throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:sluice:mem:" + UUID.randomUUID());
        Statement statement = connection.createStatement()) {
      List<String> streams = List.of("S0", "S1");
      for (String stream : streams) {
        statement.execute(
            "CREATE STREAM "
                + stream
                + " (id BIGINT, kind BIGINT, k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
                + " TIMESTAMP='ts')");
      }
      List<ResultSet> open = new ArrayList<>();
      for (String query : queries) {
        open.add(connection.createStatement().executeQuery(query));
      }
      for (String stream : streams) {
        statement.execute(
            events.stream()
                .filter(event -> event.stream().equals(stream))
                .map(
                    event ->
                        "(%d, %d, %d, %d, %d)"
                            .formatted(event.id, event.kind, event.k, event.v, event.ts))
                .collect(Collectors.joining(", ", "INSERT INTO " + stream + " VALUES ", "")));
        statement.execute("ADVANCE STREAM " + stream + " TO " + END);
      }
      for (String stream : streams) {
        statement.execute("ADVANCE STREAM " + stream + " TO END");
      }
      List<List<String>> results = new ArrayList<>();
      for (ResultSet result : open) {
        results.add(rowsThroughEnd(result));
      }
      return results;
    }
  }

  /** The timers that are left run out with the input, which Esper's never does. */
  private static List<String> rowsThroughEnd(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next() && result.getLong(1) <= END) {
      StringBuilder row = new StringBuilder().append(result.getLong(1));
      for (int column = 2; column <= result.getMetaData().getColumnCount(); column++) {
        row.append('|').append(result.getObject(column));
      }
      rows.add(row.toString());
    }
    return rows;
  }
}
