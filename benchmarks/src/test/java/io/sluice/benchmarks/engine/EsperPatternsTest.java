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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the matches of random patterns, and their times, with those of the real Esper. */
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
    List<RandomPattern> patterns =
        Stream.generate(() -> new RandomPattern(random))
            .filter(pattern -> !pattern.columns.isEmpty())
            .limit(PATTERNS)
            .toList();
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

    List<List<String>> expected = onEsper(patterns, events);
    List<List<String>> actual = onSluice(patterns, events);

    assertThat(expected.stream().filter(rows -> !rows.isEmpty())).hasSizeGreaterThan(PATTERNS / 2);
    assertSoftly(
        softly -> {
          for (int index = 0; index < PATTERNS; index++) {
            softly
                .assertThat(actual.get(index).stream().sorted().toList())
                .as(patterns.get(index).text)
                .isEqualTo(expected.get(index).stream().sorted().toList());
          }
        });
  }

  private static String select(String time, RandomPattern pattern) {
    return "select %s, %s from pattern [%s]"
        .formatted(time, String.join(", ", pattern.columns), pattern.text);
  }

  private static List<List<String>> onEsper(List<RandomPattern> patterns, List<Event> events)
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
      String module =
          patterns.stream()
              .map(pattern -> select("current_timestamp", pattern))
              .collect(Collectors.joining(";\n"));
      EPCompiled compiled =
          EPCompilerProvider.getCompiler().compile(module, new CompilerArguments(configuration));
      List<List<String>> results = new ArrayList<>();
      for (EPStatement statement :
          runtime.getDeploymentService().deploy(compiled).getStatements()) {
        List<String> rows = new ArrayList<>();
        results.add(rows);
        statement.addListener(
            (matches, removed, unusedStatement, unusedRuntime) -> {
              for (EventBean match : matches) {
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

  private static List<List<String>> onSluice(List<RandomPattern> patterns, List<Event> events)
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
      for (RandomPattern pattern : patterns) {
        open.add(connection.createStatement().executeQuery(select("rowtime", pattern)));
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
