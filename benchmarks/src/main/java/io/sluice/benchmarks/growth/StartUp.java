package io.sluice.benchmarks.growth;

import io.sluice.benchmarks.engine.SluiceQuery;
import io.sluice.benchmarks.engine.Workload;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.ScratchDirectory;
import io.sluice.benchmarks.harness.ServerProcess;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Starts the server's jar on a new data directory, and times it by the wall clock: until it says
 * that it is ready, and from then until a client has connected, made a stream, and read the first
 * row of {@code tumble}.
 */
final class StartUp {

  private static final int RUNS = 3;

  private record Times(double ready, double firstRow) {}

  private StartUp() {}

  static Measurement measure(Scale scale) throws IOException, SQLException {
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

  private static Times run() throws IOException, SQLException {
    try (ScratchDirectory data = new ScratchDirectory();
        ServerProcess server =
            new ServerProcess(List.of(), List.of("--data-dir", data.path().toString()))) {
      long ready = System.nanoTime();
      return new Times(server.secondsUntilReady(), (timeOfFirstRow(server.url()) - ready) / 1e9);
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
