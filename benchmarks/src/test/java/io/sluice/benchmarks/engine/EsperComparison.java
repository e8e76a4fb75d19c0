package io.sluice.benchmarks.engine;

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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs queries on Sluice and on the real Esper, over the same random events of S0 and S1. */
final class EsperComparison {
  private static final int EVENTS = 120;
  private static final long START = 1_000;
  private static final long END = 3_000;

  private record Event(long id, long kind, long k, long v, long ts) {
    String stream() {
      return "S" + kind % 2;
    }
  }

  private final List<Event> events = new ArrayList<>();

  EsperComparison(Random random) {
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
  }

  /** The rows of each query up to {@link #END}; those that leave start with a minus. */
  List<List<String>> onEsper(List<String> queries) throws Exception {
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
              addRows(removed, "-", rows);
              addRows(matches, "", rows);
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

  /** As {@link #onEsper}. */
  List<List<String>> onSluice(List<String> queries) throws SQLException {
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

  /** A period of an output clause that has no rows gives null. */
  private static void addRows(EventBean @Nullable [] events, String sign, List<String> rows) {
    for (EventBean event : events == null ? new EventBean[0] : events) {
      rows.add(
          Stream.of(event.getEventType().getPropertyNames())
              .map(name -> String.valueOf(((Map<?, ?>) event.getUnderlying()).get(name)))
              .collect(Collectors.joining("|", sign, "")));
    }
  }

  /**
   * The timers that are left run out with the input, which Esper's never does. The first column
   * after {@code _op} is the row's time, or 0.
   */
  private static List<String> rowsThroughEnd(ResultSet result) throws SQLException {
    int time = result.getMetaData().getColumnLabel(1).equals("_op") ? 2 : 1;
    List<String> rows = new ArrayList<>();
    while (result.next() && result.getLong(time) <= END) {
      StringBuilder row = new StringBuilder(result.getString(1).equals("-") ? "-" : "");
      row.append(result.getLong(time));
      for (int column = time + 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.append('|').append(result.getObject(column));
      }
      rows.add(row.toString());
    }
    return rows;
  }
}
