package io.sluice.benchmarks.growth;

import io.sluice.benchmarks.engine.EventBlock;
import io.sluice.benchmarks.engine.EventGenerator;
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

  private static final int WARM_UP_TURNS = 20;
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
    int count = scale == Scale.FULL ? 1_000 : 20;
    long turn = EventGenerator.BLOCK_SIZE * (scale == Scale.FULL ? 4L : 1L);
    try (ManyReaders indexed = new ManyReaders(count, INDEXED)) {
      indexed.feed(WARM_UP_TURNS * turn);
      double heap = Usage.heapMebibytes();
      double threads = ManagementFactory.getThreadMXBean().getPeakThreadCount();
      try (ManyReaders scanning = new ManyReaders(count, NOT_INDEXED)) {
        scanning.feed(turn);
        double indexedNanos = 0;
        double scanningNanos = 0;
        for (int done = 0; done < TURNS; done++) {
          indexedNanos += indexed.feed(turn);
          scanningNanos += scanning.feed(turn);
        }
        System.err.printf(
            Locale.ROOT,
            "%d queries: %.0f ns for each event with the index, %.0f without%n",
            count,
            indexedNanos / (TURNS * turn),
            scanningNanos / (TURNS * turn));
        return new Measurement(
            List.of(heap, threads, indexedNanos / scanningNanos), Measurement.CHECKED);
      }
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

  private void appendAndRead(EventBlock block) throws SQLException {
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
