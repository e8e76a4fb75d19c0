package io.sluice.benchmarks;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Compares how fast a query reads MQTT messages at QoS 1 with a journal and without. Prints both
 * rates, their ratio, and how long the disk takes to force a write.
 */
public final class JournalRate {
  private static final int MESSAGES = 60_000;
  private static final int RUNS = 5;
  private static final int FORCED_WRITES = 501;

  private record Run(double journalled, double plain) {
    double ratio() {
      return journalled / plain;
    }
  }

  private JournalRate() {}

  /** Takes the port of a broker on loopback, and an empty directory on the disk to measure. */
  public static void main(String[] arguments)
      throws IOException, SQLException, InterruptedException {
    String port = arguments[0];
    Path directory = Path.of(arguments[1]);
    Path messages =
        Files.write(
            directory.resolve("messages"),
            IntStream.range(0, MESSAGES)
                .mapToObj(
                    id ->
                        "{\"device\":\"device-%d\",\"id\":%d,\"temp\":%d.5}"
                            .formatted(id % 10_000, id, id % 100))
                .toList());
    List<Run> runs = new ArrayList<>();
    try (Connection connection =
            DriverManager.getConnection(
                "jdbc:sluice:file:" + directory.resolve("data") + "?mqtt=tcp://127.0.0.1:" + port);
        Statement statement = connection.createStatement()) {
      // The first two are to warm up.
      for (int run = -2; run < RUNS; run++) {
        Run measured =
            new Run(
                rate(statement, ", RETAIN='1h'", port, messages),
                rate(statement, "", port, messages));
        System.err.printf(
            Locale.ROOT,
            "%,.0f with the journal, %,.0f without%n",
            measured.journalled,
            measured.plain);
        if (run >= 0) {
          runs.add(measured);
        }
      }
    }
    runs.sort(Comparator.comparingDouble(Run::ratio));
    Run median = runs.get(RUNS / 2);
    System.out.printf(
        Locale.ROOT,
        "journal\t%.0f\t%.0f\tno journal\t%.2f%nfsync\t%.2f ms%n",
        median.journalled,
        median.plain,
        median.ratio(),
        forceMillis(directory));
  }

  /** Messages a second, from the first to the last. */
  private static double rate(Statement statement, String retain, String port, Path messages)
      throws IOException, SQLException, InterruptedException {
    statement.execute(
        "CREATE STREAM s (device STRING, id BIGINT, temp FLOAT) WITH (DATASOURCE='rate'"
            + retain
            + ")");
    double rate;
    try (ResultSet rows = statement.executeQuery("SELECT STREAM * FROM s")) {
      // This process stands still meanwhile, or it would only measure the slower publisher.
      String script =
          "kill -STOP $0; mosquitto_pub -h 127.0.0.1 -p $1 -t rate -q 1 -l; kill -CONT $0";
      Process publisher =
          new ProcessBuilder(
                  "sh", "-c", script, String.valueOf(ProcessHandle.current().pid()), port)
              .redirectInput(messages.toFile())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      if (publisher.waitFor() != 0) {
        throw new IllegalStateException("The publisher failed");
      }
      long began = 0;
      for (int id = 0; id < MESSAGES; id++) {
        if (!rows.next() || rows.getLong("id") != id) {
          throw new IllegalStateException("The message " + id + " did not come in its turn");
        }
        began = id == 0 ? System.nanoTime() : began;
      }
      rate = MESSAGES * 1e9 / (System.nanoTime() - began);
    }
    statement.execute("DROP STREAM s");
    return rate;
  }

  /** The median for appending 4 KiB. */
  private static double forceMillis(Path directory) throws IOException {
    long[] nanos = new long[FORCED_WRITES];
    try (FileChannel file =
        FileChannel.open(
            directory.resolve("forced"), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
      for (int write = 0; write < nanos.length; write++) {
        long began = System.nanoTime();
        file.write(ByteBuffer.allocate(4096));
        file.force(true);
        nanos[write] = System.nanoTime() - began;
      }
    }
    Arrays.sort(nanos);
    return nanos[nanos.length / 2] / 1e6;
  }
}
