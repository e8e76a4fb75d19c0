package io.sluice.benchmarks.history;

import io.sluice.core.batch.Batch;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** The readings as a table in a DuckDB file, and the views as tables with primary keys. */
final class DuckDbStore implements FleetStore {
  private final Connection connection;

  DuckDbStore(Path directory) throws SQLException {
    connection = DriverManager.getConnection("jdbc:duckdb:" + directory.resolve("fleet.duckdb"));
  }

  @Override
  public Connection connection() {
    return connection;
  }

  @Override
  public void createReadings() throws SQLException {
    execute(
        """
        CREATE TABLE readings (ts TIMESTAMP, device VARCHAR, site VARCHAR, status VARCHAR,
                               temperature DOUBLE, humidity DOUBLE, rssi INTEGER)
        """);
  }

  @Override
  public void createViews() throws SQLException {
    execute(
        """
        CREATE TABLE by_minute (bucket TIMESTAMP, device VARCHAR, n BIGINT, mean DOUBLE, peak DOUBLE,
                                PRIMARY KEY (device, bucket))
        """);
    execute(
        "CREATE TABLE by_device (device VARCHAR PRIMARY KEY, n BIGINT, mean DOUBLE, peak DOUBLE)");
  }

  @Override
  public void completeViews(Fleet fleet) throws SQLException {
    // In order of time, as a job that runs every minute would have left them.
    execute(
        """
        INSERT INTO by_minute
        SELECT DATE_TRUNC('minute', ts), device, COUNT(*), AVG(temperature), MAX(temperature)
        FROM readings GROUP BY 1, 2 ORDER BY 1, 2
        """);
    execute("INSERT INTO by_device " + Dashboard.BY_DEVICE);
  }

  @Override
  public Batch batchOf(List<Reading> readings) {
    return () -> {
      try (DuckDBAppender appender =
          connection.unwrap(DuckDBConnection.class).createAppender("readings")) {
        for (Reading reading : readings) {
          appender
              .beginRow()
              .appendEpochMicros(reading.ts() * 1000)
              .append(reading.device())
              .append(reading.site())
              .append(reading.status())
              .append(reading.temperature())
              .append(reading.humidity())
              .append(reading.rssi())
              .endRow();
        }
      }
    };
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      execute("CHECKPOINT");
    }
  }
}
