package io.sluice.benchmarks.remote;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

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

  /** Takes an empty directory on the disk to measure. */
  public static void main(String[] arguments) throws Exception {
    Path directory = Path.of(arguments[0]);
    Readings readings = new Readings(MESSAGES);
    List<Run> runs = new ArrayList<>();
    try (Mosquitto broker = new Mosquitto();
        Connection connection =
            DriverManager.getConnection(
                "jdbc:sluice:file:" + directory.resolve("data") + "?mqtt=" + broker.url());
        Statement statement = connection.createStatement()) {
      // The first two are to warm up.
      for (int run = -2; run < RUNS; run++) {
        Run measured =
            new Run(
                rate(statement, ", RETAIN='1h'", broker, readings),
                rate(statement, "", broker, readings));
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

  private static double rate(
      Statement statement, String retain, Mosquitto broker, Readings readings) throws Exception {
    statement.execute(
        "CREATE STREAM s (%s) WITH (DATASOURCE='%s'%s)"
            .formatted(Readings.COLUMNS, SocketPublisher.TOPIC, retain));
    double rate;
    try (ResultSet rows = statement.executeQuery("SELECT STREAM * FROM s")) {
      rate = MqttLines.drain(broker, Subscriber.of(rows), readings);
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
