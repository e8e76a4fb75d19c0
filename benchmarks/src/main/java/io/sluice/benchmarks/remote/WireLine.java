package io.sluice.benchmarks.remote;

import io.sluice.benchmarks.engine.EventBlock;
import io.sluice.benchmarks.engine.EventGenerator;
import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.Checksum;
import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Meter;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.SuppliedSourceType;
import io.sluice.connectors.spi.SourceListener;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Iterator;
import org.apache.calcite.avatica.remote.Driver.Serialization;

/** {@code wire}: a serial number and the four columns of the events, to a remote result set. */
public final class WireLine {
  private static final int STOCK_FETCH_SIZE = 1_000;

  private static final Meter.Plan PLAN =
      new Meter.Plan(
          2 * EventGenerator.BLOCK_SIZE,
          Long.MAX_VALUE,
          Duration.ofSeconds(12),
          Duration.ofSeconds(2));

  private interface Wire {
    Checksum carry(Iterator<EventBlock> blocks) throws SQLException, InterruptedException;
  }

  private WireLine() {}

  public static Line line() {
    return Line.of(
        "wire",
        Cell.sluice(scale -> measure(WireLine::sluice, scale)),
        stockCell("Avatica JSON", Serialization.JSON),
        stockCell("Avatica protobuf", Serialization.PROTOBUF));
  }

  private static Cell stockCell(String name, Serialization serialization) {
    return new Cell(
        name, ClassPath.SLUICE, scale -> measure(blocks -> stock(blocks, serialization), scale));
  }

  private static Measurement measure(Wire wire, Scale scale)
      throws SQLException, InterruptedException {
    Meter<EventBlock> meter =
        new Meter<>(scale, PLAN, EventGenerator.BLOCK_SIZE, new EventGenerator());
    Checksum rows = wire.carry(meter);
    System.err.println("wire: " + meter + "; " + rows);
    rows.require(reference(meter.events()));
    return new Measurement(meter.rate(), Measurement.CHECKED);
  }

  private static Checksum sluice(Iterator<EventBlock> blocks)
      throws SQLException, InterruptedException {
    Checksum checksum = new Checksum();
    try (Server server = new Server()) {
      server.execute(
          "CREATE STREAM events (id BIGINT, device STRING, ts DATETIME, temp FLOAT, amount BIGINT)"
              + " WITH (TYPE='supplied', FORMAT='events')");
      try (ResultSet rows = server.query("SELECT STREAM * FROM events")) {
        SourceListener source = SuppliedSourceType.opened();
        long id = 0;
        while (blocks.hasNext()) {
          EventBlock events = blocks.next();
          source.onMessage(EventsFormat.message(id, events));
          id += events.count;
          read(rows, events.count, checksum);
        }
        source.onEnd();
        read(rows, Long.MAX_VALUE, checksum);
      }
    }
    return checksum;
  }

  private static Checksum stock(Iterator<EventBlock> blocks, Serialization serialization)
      throws SQLException {
    Checksum checksum = new Checksum();
    try (StockAvatica server = new StockAvatica(blocks, serialization);
        Connection connection = DriverManager.getConnection(server.jdbcUrl());
        Statement statement = connection.createStatement()) {
      statement.setFetchSize(STOCK_FETCH_SIZE);
      read(statement.executeQuery("SELECT * FROM events"), Long.MAX_VALUE, checksum);
    }
    return checksum;
  }

  private static void read(ResultSet rows, long most, Checksum checksum) throws SQLException {
    for (long count = 0; count < most && rows.next(); count++) {
      checksum
          .add(rows.getLong(1))
          .add(rows.getString(2))
          .add(rows.getLong(3))
          .add(rows.getDouble(4))
          .add(rows.getLong(5))
          .endRow();
    }
  }

  private static Checksum reference(long count) {
    Checksum checksum = new Checksum();
    EventGenerator generator = new EventGenerator();
    for (long id = 0; id < count; ) {
      EventBlock events = generator.get();
      for (int index = 0; index < events.count; index++) {
        checksum
            .add(id++)
            .add(events.device[index])
            .add(events.ts[index])
            .add(events.temp[index])
            .add(events.amount[index])
            .endRow();
      }
    }
    return checksum;
  }
}
