package io.sluice.benchmarks.history;

import io.sluice.core.batch.Batch;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** The readings as a stream with history, typed or schemaless, under materialized views. */
final class SluiceStore implements FleetStore {
  /** What closing the store closes. */
  interface Owner {
    void close() throws SQLException;
  }

  private static final String COLUMNS =
      "ts DATETIME, device STRING, site STRING, status STRING, temperature FLOAT, humidity FLOAT,"
          + " rssi INT";

  private final Connection connection;
  private final boolean typed;
  private final Owner owner;

  SluiceStore(Connection connection, boolean typed, Owner owner) {
    this.connection = connection;
    this.typed = typed;
    this.owner = owner;
  }

  SluiceStore(Connection connection, boolean typed) {
    this(connection, typed, connection::close);
  }

  @Override
  public Connection connection() {
    return connection;
  }

  @Override
  public void createReadings() throws SQLException {
    execute(
        "CREATE STREAM readings (%s) WITH (TYPE='memory', TIMESTAMP='ts', CTI_DELAY='1s', RETAIN='30d')"
            .formatted(typed ? COLUMNS : ""));
  }

  @Override
  public void createViews() throws SQLException {
    createByMinute("");
    execute("CREATE MATERIALIZED VIEW by_device AS " + Dashboard.BY_DEVICE);
  }

  void createByMinute(String options) throws SQLException {
    execute(
        """
        CREATE MATERIALIZED VIEW by_minute %s AS
        SELECT window_start AS bucket, device, COUNT(*) AS n,
               AVG(temperature) AS mean, MAX(temperature) AS peak
        FROM TABLE(TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
        GROUP BY window_start, window_end, device
        """
            .formatted(options));
  }

  @Override
  public void completeViews(Fleet fleet) throws SQLException {
    closeWindows(fleet);
    requireCounts(fleet);
  }

  void closeWindows(Fleet fleet) throws SQLException {
    execute("ADVANCE STREAM readings TO " + (Fleet.timeAfter(fleet.events()) + 2 * Fleet.MINUTE));
  }

  /** Waits for the views to catch up, and throws unless they and the history have all readings. */
  void requireCounts(Fleet fleet) throws SQLException {
    require("SELECT COUNT(*) FROM readings", fleet.events());
    requireMinutes(fleet);
    require("SELECT SUM(n) FROM by_device", fleet.events());
  }

  void requireMinutes(Fleet fleet) throws SQLException {
    require("SELECT COUNT(*) FROM by_minute", fleet.deviceMinutes());
    require("SELECT SUM(n) FROM by_minute", fleet.events());
  }

  private void require(String sql, long expected) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      long found = rows.next() ? rows.getLong(1) : 0;
      if (found != expected) {
        throw new IllegalStateException(sql + " gives " + found + ", not " + expected);
      }
    }
  }

  @Override
  public Batch batchOf(List<Reading> readings) {
    if (typed) {
      return () -> appendRows(readings);
    }
    List<String> documents = readings.stream().map(Reading::json).toList();
    return () -> appendDocuments(documents);
  }

  private void appendRows(List<Reading> readings) throws SQLException {
    try (Appender appender = appender()) {
      for (Reading reading : readings) {
        appender
            .append(reading.ts())
            .append(reading.device())
            .append(reading.site())
            .append(reading.status())
            .append(reading.temperature())
            .append(reading.humidity())
            .append(reading.rssi())
            .endRow();
      }
    }
  }

  private void appendDocuments(List<String> documents) throws SQLException {
    try (Appender appender = appender()) {
      for (String document : documents) {
        appender.append(document).endRow();
      }
    }
  }

  private Appender appender() throws SQLException {
    return connection.unwrap(SluiceConnection.class).appender("readings");
  }

  @Override
  public void close() throws SQLException {
    owner.close();
  }
}
