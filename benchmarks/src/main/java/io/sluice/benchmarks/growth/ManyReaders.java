package io.sluice.benchmarks.growth;

import io.sluice.benchmarks.engine.EventGenerator;
import io.sluice.benchmarks.engine.Events;
import io.sluice.benchmarks.engine.SluiceQuery;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/**
 * Open result sets on one shared stream, each of the events of one device. One thread reads all.
 */
final class ManyReaders implements AutoCloseable {
  private static final String INDEXED = "device = ?";

  /** The same rows, as no amount is negative. */
  private static final String NOT_INDEXED = "device = ? OR amount < 0";

  private static final int TURNS = 4;

  private final Connection connection;
  private final Appender appender;
  private final Map<String, ResultSet> results = new HashMap<>();
  private final EventGenerator generator = new EventGenerator();

  private ManyReaders(int count, String filter) throws SQLException {
    connection = DriverManager.getConnection("jdbc:sluice:mem:" + UUID.randomUUID());
    try (Statement statement = connection.createStatement()) {
      statement.execute(SluiceQuery.CREATE_STREAM);
      statement.execute("ALTER STREAM events SET (SHARED=TRUE)");
    }
    while (results.size() < count) {
      String device = "device-" + results.size();
      PreparedStatement select =
          connection.prepareStatement("SELECT STREAM ts FROM events WHERE " + filter);
      select.setString(1, device);
      results.put(device, select.executeQuery());
    }
    appender = connection.unwrap(SluiceConnection.class).appender("events");
  }

  static Measurement measure(Scale scale) throws SQLException {
    int count = scale == Scale.FULL ? 1_000 : 50;
    long turn = scale == Scale.FULL ? 1_000_000 : EventGenerator.BLOCK_SIZE;
    ManagementFactory.getThreadMXBean().resetPeakThreadCount();
    try (ManyReaders indexed = new ManyReaders(count, INDEXED);
        ManyReaders scanning = new ManyReaders(count / 10, NOT_INDEXED)) {
      indexed.feed(TURNS * turn);
      scanning.feed(turn);
      double indexedNanos = 0;
      double scanningNanos = 0;
      for (int done = 0; done < TURNS; done++) {
        indexedNanos += indexed.feed(turn);
        scanningNanos += scanning.feed(turn);
      }
      System.err.printf(
          Locale.ROOT,
          "%d queries with the index: %.0f ns for each event; %d without: %.0f ns%n",
          count,
          indexedNanos / (TURNS * turn),
          count / 10,
          scanningNanos / (TURNS * turn));
      double threads = ManagementFactory.getThreadMXBean().getPeakThreadCount();
      return new Measurement(
          List.of(Usage.heapMebibytes(), threads, indexedNanos / scanningNanos),
          Measurement.CHECKED);
    }
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      appender.close();
    }
  }

  private long feed(long events) throws SQLException {
    return Usage.nanos(generator, events, this::appendAndRead);
  }

  private void appendAndRead(Events block) throws SQLException {
    SluiceQuery.append(block, appender);
    appender.flush();
    for (int index = 0; index < block.count; index++) {
      ResultSet rows = results.get(block.device[index]);
      if (rows != null && !(rows.next() && rows.getLong(1) == block.ts[index])) {
        throw new IllegalStateException(
            "The query on " + block.device[index] + " gave a wrong row");
      }
    }
  }
}
