package io.sluice.benchmarks.calls;

import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Meter;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.remote.Server;
import io.sluice.engine.settings.Settings;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** {@code calls}: one client and its server in one JVM, over loopback and with no disk. */
public final class CallLines {
  private static final Meter.Plan PLAN =
      new Meter.Plan(
          PlainCall.BLOCK, Long.MAX_VALUE, Duration.ofSeconds(20), Duration.ofSeconds(1));

  private CallLines() {}

  public static List<Line> all() {
    return Stream.of(PlainCall.values())
        .map(
            call ->
                Line.of(
                    call.lineName(),
                    Cell.sluice(scale -> sluice(call, scale)),
                    new Cell("H2", ClassPath.SLUICE, scale -> h2(call, scale))))
        .toList();
  }

  private static Measurement sluice(PlainCall call, Scale scale) throws SQLException {
    try (Server server = new Server(Settings.DEFAULTS)) {
      Connection connection = server.connection();
      run(
          connection,
          "CREATE STREAM events (k BIGINT, v BIGINT) WITH (TYPE='memory')",
          "CREATE STREAM amounts (k BIGINT, v BIGINT) WITH (TYPE='memory')",
          "CREATE MATERIALIZED VIEW totals AS SELECT k, SUM(v) AS v FROM amounts GROUP BY k");
      fill(connection, "amounts");
      return measure(call, scale, connection, connection.getMetaData().getURL());
    }
  }

  private static Measurement h2(PlainCall call, Scale scale) throws SQLException {
    System.setProperty("h2.bindAddress", "127.0.0.1");
    org.h2.tools.Server server =
        org.h2.tools.Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start();
    String url = "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:" + UUID.randomUUID();
    try (Connection connection = DriverManager.getConnection(url)) {
      run(
          connection,
          "CREATE TABLE events (k BIGINT, v BIGINT)",
          "CREATE TABLE totals (k BIGINT PRIMARY KEY, v BIGINT)");
      fill(connection, "totals");
      return measure(call, scale, connection, url);
    } finally {
      server.stop();
    }
  }

  private static Measurement measure(PlainCall call, Scale scale, Connection connection, String url)
      throws SQLException {
    run(
        connection,
        "CREATE TABLE limits (k BIGINT PRIMARY KEY, v BIGINT)",
        "CREATE TABLE orders (k BIGINT PRIMARY KEY, v BIGINT)");
    fill(connection, "limits");
    PlainCall.Repetition repetition = call.prepare(connection, url);
    AtomicLong next = new AtomicLong();
    Meter<Long> meter =
        new Meter<>(scale, PLAN, PlainCall.BLOCK, () -> next.getAndAdd(PlainCall.BLOCK));
    while (meter.hasNext()) {
      for (long number = meter.next(); number < next.get(); number++) {
        repetition.make(number);
      }
    }
    System.err.println(call.lineName() + ": " + meter);
    return new Measurement(meter.rate(), Measurement.CHECKED);
  }

  private static void fill(Connection connection, String table) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO " + table + " VALUES (?, ?)")) {
      for (long key = 0; key < PlainCall.KEYS; key++) {
        insert.setLong(1, key);
        insert.setLong(2, PlainCall.valueOf(key));
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  private static void run(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
