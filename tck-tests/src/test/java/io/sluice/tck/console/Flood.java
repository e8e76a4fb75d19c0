package io.sluice.tck.console;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Sends 10,000 numbered events a second from eight devices to the stream {@code flood}. */
final class Flood implements AutoCloseable {
  static final String STREAM =
      "CREATE STREAM flood (n BIGINT, device STRING, level FLOAT, ts DATETIME) WITH"
          + " (TYPE='memory', RETAIN=10000)";

  private static final int PER_MILLISECOND = 10;
  private static final int DEVICES = 8;

  private final FutureTask<Long> sent;
  private volatile boolean stopped;

  Flood(String url) {
    sent = new FutureTask<>(() -> send(url));
    new Thread(sent).start();
  }

  /** Gives the number of events that were sent. */
  long stop() throws ExecutionException, InterruptedException {
    stopped = true;
    return sent.get();
  }

  @Override
  public void close() throws ExecutionException, InterruptedException {
    stop();
  }

  private long send(String url) throws SQLException, InterruptedException {
    try (Connection connection = DriverManager.getConnection(url);
        Appender appender = connection.unwrap(SluiceConnection.class).appender("flood")) {
      long start = System.currentTimeMillis();
      long n = 0;
      while (!stopped) {
        for (long due = (System.currentTimeMillis() - start) * PER_MILLISECOND; n < due; n++) {
          long device = n % DEVICES;
          appender
              .append(n)
              .append("pump-" + device)
              .append(10 * device + 4 * Math.sin(n / 9_000.0 + device))
              .append(Instant.ofEpochMilli(start + n / PER_MILLISECOND))
              .endRow();
        }
        appender.flush();
        Thread.sleep(10);
      }
      return n;
    }
  }
}
