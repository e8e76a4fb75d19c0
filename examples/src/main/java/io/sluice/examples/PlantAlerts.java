package io.sluice.examples;

import static java.util.Objects.requireNonNull;

import io.sluice.jdbc.Event;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.jdbc.Subscription;
import io.sluice.jdbc.UpdateListener;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * Prints an alert when a machine has been silent for a minute, and when one has started and not
 * stopped within ten. Machines publish to {@code plant/NAME} messages such as {@code {"machine":
 * "saw", "kind": "start", "ts": "2025-06-01T08:00:00Z"}}. While a gateway runs:
 *
 * <pre>java -cp sluice-jdbc.jar PlantAlerts.java [URL]</pre>
 */
public final class PlantAlerts {
  /** A machine's trouble, which began with its event at {@code since}. */
  public record Alert(String machine, String trouble, Instant since) {}

  // IDLE_TIMEOUT moves time on when no machine sends anything, which is when alerts matter most.
  private static final String EVENTS =
      """
      CREATE STREAM IF NOT EXISTS machine_events (machine STRING, kind STRING, ts DATETIME)
      WITH (DATASOURCE='plant/+', SHARED=true, TIMESTAMP='ts', CTI_DELAY='1s', IDLE_TIMEOUT='1s')
      """;

  // A machine's session closes once the gap has passed with no event from it.
  private static final String SILENT =
      """
      SELECT machine, 'silent' AS trouble, MAX(ts) AS since
      FROM TABLE(SESSION(TABLE machine_events PARTITION BY machine, DESCRIPTOR(ts), %s))
      GROUP BY machine, window_start, window_end
      """;

  // A start gets its NULL partner once the time for a stop has passed.
  private static final String NOT_STOPPED =
      """
      SELECT started.machine, 'not stopped' AS trouble, started.ts AS since
      FROM machine_events started
      LEFT JOIN machine_events stopped
        ON stopped.machine = started.machine AND stopped.kind = 'stop'
        AND stopped.ts BETWEEN started.ts AND started.ts + %s
      WHERE started.kind = 'start' AND stopped.machine IS NULL
      """;

  private PlantAlerts() {}

  public static void main(String[] arguments) throws SQLException, InterruptedException {
    String url = arguments.length > 0 ? arguments[0] : "jdbc:sluice://127.0.0.1:8765";
    try (Connection connection = DriverManager.getConnection(url)) {
      List<Subscription> watches =
          watch(connection, Duration.ofMinutes(1), Duration.ofMinutes(10), System.out::println);
      // Listeners run on daemon threads, and log the failure of their query.
      while (watches.stream().noneMatch(Subscription::isClosed)) {
        Thread.sleep(1000);
      }
      throw new SQLException("A query has stopped, so alerts would be missed");
    }
  }

  /** Raises alerts, from two threads, until the subscriptions or their connection are closed. */
  public static List<Subscription> watch(
      Connection connection, Duration longestSilence, Duration longestRun, Consumer<Alert> alerts)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(EVENTS);
    }
    UpdateListener listener =
        (newEvents, oldEvents) -> {
          for (Event event : requireNonNull(newEvents)) {
            alerts.accept(event.as(Alert.class));
          }
        };
    SluiceConnection sluice = connection.unwrap(SluiceConnection.class);
    return List.of(
        sluice.subscribe(SILENT.formatted(interval(longestSilence)), listener),
        sluice.subscribe(NOT_STOPPED.formatted(interval(longestRun)), listener));
  }

  private static String interval(Duration duration) {
    return "INTERVAL '" + duration.toSeconds() + "' SECOND(9)";
  }
}
