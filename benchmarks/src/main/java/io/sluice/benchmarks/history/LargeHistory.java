package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.ScratchDirectory;
import io.sluice.benchmarks.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/**
 * Loads twenty times the usual history and its views in a small heap, and restarts the server's jar
 * on them in the same heap: after a clean stop, and after a kill at the end of a further load.
 */
final class LargeHistory {
  static final String HEAP = "512m";

  /** Small, since the events of a batch are in the heap that is being tested. */
  private static final int BATCH = 10_000;

  private LargeHistory() {}

  /** Gives the seconds until each restart is ready, and until the view answers after the second. */
  static Measurement measure(Scale scale) throws IOException, SQLException {
    long events = Size.events(scale) * (scale == Scale.FULL ? 20 : 1);
    Fleet fleet = new Fleet();
    try (ScratchDirectory directory = new ScratchDirectory()) {
      try (FleetStore store = Setup.TYPED.open(directory.path())) {
        store.createReadings();
        store.createViews();
        store.load(fleet, events, BATCH);
        // Jitter leaves a few minutes of the slowest devices empty.
        while (fleet.deviceMinutes() < events / Fleet.READINGS_PER_DEVICE_MINUTE) {
          store.load(fleet, BATCH, BATCH);
        }
      }
      double afterStop;
      try (ServerProcess server = start(directory.path())) {
        afterStop = server.secondsUntilReady();
        try (FleetStore store = connect(server)) {
          store.load(fleet, events / 100, BATCH);
        }
        server.kill();
      }
      try (ServerProcess server = start(directory.path());
          FleetStore store = connect(server)) {
        long ready = System.nanoTime();
        Dashboard.VIEW_KEY.rows(store.connection(), events);
        double untilView = (System.nanoTime() - ready) / 1e9;
        store.completeViews(fleet);
        return new Measurement(
            List.of(afterStop, server.secondsUntilReady(), server.secondsUntilReady() + untilView),
            "%d events and %d rows of the view, as sent"
                .formatted(fleet.events(), fleet.deviceMinutes()));
      }
    }
  }

  private static ServerProcess start(Path directory) throws IOException {
    return new ServerProcess(
        List.of("-Xmx" + HEAP, "-XX:+ExitOnOutOfMemoryError"),
        List.of("--data-dir", directory.toString()));
  }

  private static FleetStore connect(ServerProcess server) throws SQLException {
    return new SluiceStore(DriverManager.getConnection(server.url()), true);
  }
}
