package io.sluice.benchmarks.history;

import io.sluice.benchmarks.remote.Server;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;

/**
 * An engine, and the way in which it holds the readings and is reached. All have default settings.
 */
enum Setup {
  TYPED,
  SCHEMALESS,
  /** Typed, behind a gateway in this JVM. */
  REMOTE,
  DUCKDB;

  FleetStore open(Path directory) throws SQLException {
    return switch (this) {
      case TYPED, SCHEMALESS ->
          new SluiceStore(
              DriverManager.getConnection("jdbc:sluice:file:" + directory), this == TYPED);
      case REMOTE -> {
        Server server = new Server(Settings.DEFAULTS.with(Setting.DATA_DIR, directory.toString()));
        yield new SluiceStore(server.connection(), true, server::close);
      }
      case DUCKDB -> new DuckDbStore(directory);
    };
  }

  /** Stores so many readings and their views in an empty directory, and closes it. */
  void fill(Path directory, long events) throws SQLException {
    try (FleetStore store = open(directory)) {
      Fleet fleet = new Fleet();
      store.createReadings();
      store.createViews();
      store.load(fleet, events, FleetStore.BULK);
      store.completeViews(fleet);
    }
  }
}
