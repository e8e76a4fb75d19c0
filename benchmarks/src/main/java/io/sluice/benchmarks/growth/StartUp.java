package io.sluice.benchmarks.growth;

import io.sluice.benchmarks.engine.SluiceQuery;
import io.sluice.benchmarks.engine.Workload;
import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Starts the server's jar, and times it by the wall clock: until it says that it is ready, and from
 * then until a client has connected, made a stream, and read the first row of {@code tumble}.
 */
final class StartUp {
  private static final String READY = "Sluice is ready: ";
  private static final int RUNS = 3;

  private record Times(double ready, double firstRow) {}

  private StartUp() {}

  static Measurement measure(Scale scale) throws IOException, SQLException, InterruptedException {
    // The first run is to load the client's classes.
    List<Times> runs = new ArrayList<>(List.of(run()));
    if (scale == Scale.FULL) {
      runs.clear();
      while (runs.size() < RUNS) {
        runs.add(run());
      }
    }
    return new Measurement(
        List.of(median(runs, Times::ready), median(runs, Times::firstRow)), Measurement.CHECKED);
  }

  private static double median(List<Times> runs, Function<Times, Double> figure) {
    return runs.stream().map(figure).sorted().toList().get(runs.size() / 2);
  }

  private static Times run() throws IOException, SQLException, InterruptedException {
    Path jar = ClassPath.target().resolve("../../gateway-server/target/sluice-server.jar");
    long start = System.nanoTime();
    Process server =
        new ProcessBuilder(Launcher.java(), "-jar", jar.toString(), "server", "--port", "0")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      String line = server.inputReader(StandardCharsets.UTF_8).readLine();
      long ready = System.nanoTime();
      if (line == null || !line.startsWith(READY)) {
        throw new IllegalStateException("The gateway did not start, and said: " + line);
      }
      long row = timeOfFirstRow(line.substring(READY.length()));
      return new Times((ready - start) / 1e9, (row - ready) / 1e9);
    } finally {
      server.destroy();
      server.waitFor();
    }
  }

  private static long timeOfFirstRow(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        Statement select = connection.createStatement()) {
      statement.execute(SluiceQuery.CREATE_STREAM);
      ResultSet rows = select.executeQuery(Workload.TUMBLE.sql(1));
      statement.execute("INSERT INTO events VALUES ('a', 0, 20.5, 1), ('b', 10000, 0, 1)");
      if (!rows.next() || rows.getDouble(4) != 20.5) {
        throw new IllegalStateException("The first row is wrong");
      }
      return System.nanoTime();
    }
  }
}
