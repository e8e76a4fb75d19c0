package io.sluice.benchmarks.nexmark;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs a query on Sluice, through the public API with default settings. */
final class OnSluice {
  private static final long PAUSE_NANOS = 1_000_000;
  private static final int BLOCKS_AHEAD = 8;

  private record AppendedCells(AuctionEvent.Kind kind, Appender appender)
      implements AuctionEvent.Cells {
    @Override
    public AuctionEvent.Cells number(long value) throws SQLException {
      appender.append(value);
      return this;
    }

    @Override
    public AuctionEvent.Cells time(long millis) throws SQLException {
      return number(millis);
    }

    @Override
    public AuctionEvent.Cells text(String value) throws SQLException {
      appender.append(value);
      return this;
    }
  }

  private static @Nullable Connection shared;

  private OnSluice() {}

  /** It stays open, so that all queries run on one engine. */
  private static Connection connection() throws SQLException {
    if (shared == null) {
      Properties properties = new Properties();
      properties.setProperty("filesDir", System.getProperty("java.io.tmpdir"));
      shared = DriverManager.getConnection("jdbc:sluice:mem:nexmark", properties);
    }
    return shared;
  }

  static void run(Query query, QueryInput feed, NetChecksum net)
      throws SQLException, IOException, ExecutionException, InterruptedException {
    Path sideInput = Files.createTempFile("side-input", ".csv");
    Connection connection = connection();
    try (Statement statement = connection.createStatement();
        Statement select = connection.createStatement()) {
      declare(query, sideInput, statement);
      // As a subquery it has the relational meaning, in which only rows that entered can leave.
      ResultSet rows = select.executeQuery("SELECT IRSTREAM * FROM (\n" + query.sql() + ")");
      FutureTask<NetChecksum> reading = new FutureTask<>(() -> read(query, rows, net));
      Thread reader = new Thread(reading, "reader");
      reader.start();
      write(query, feed, connection.unwrap(SluiceConnection.class), reader);
      for (AuctionEvent.Kind kind : query.inputs) {
        statement.execute("ADVANCE STREAM " + kind.stream() + " TO END");
      }
      reading.get();
      for (AuctionEvent.Kind kind : query.inputs) {
        statement.execute("DROP STREAM " + kind.stream());
      }
      statement.execute("DROP TABLE IF EXISTS side_input");
    } finally {
      Files.delete(sideInput);
    }
  }

  private static void declare(Query query, Path sideInput, Statement statement)
      throws SQLException, IOException {
    String time =
        query.onProcessingTime()
            ? ""
            : ", TIMESTAMP='ts', CTI_DELAY='" + QueryInput.DELAY.toMillis() + "ms'";
    for (AuctionEvent.Kind kind : query.inputs) {
      statement.execute(
          "CREATE STREAM %s (%s) WITH (TYPE='memory'%s)"
              .formatted(kind.stream(), kind.columns, time));
    }
    if (query.readsSideInput()) {
      StringBuilder lines = new StringBuilder("id,label\n");
      SideTable.labels().forEach((id, label) -> lines.append(id + "," + label + "\n"));
      Files.writeString(sideInput, lines);
      statement.execute(
          SideTable.DECLARATION
              + " WITH (TYPE='file', DATASOURCE='"
              + sideInput.getFileName()
              + "')");
    }
  }

  private static void write(
      Query query, QueryInput feed, SluiceConnection connection, Thread reader)
      throws SQLException {
    List<AppendedCells> streams = new ArrayList<>();
    for (AuctionEvent.Kind kind : query.inputs) {
      streams.add(new AppendedCells(kind, connection.appender(kind.stream())));
    }
    for (int block = 1; feed.advance(); block++) {
      for (AppendedCells stream : streams) {
        append(feed.block(stream.kind), stream);
      }
      // Sluice fails a reader that is far behind, rather than slow the writer.
      while (block % BLOCKS_AHEAD == 0 && reader.getState() == Thread.State.RUNNABLE) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
    for (AppendedCells stream : streams) {
      stream.appender.close();
    }
  }

  private static void append(List<AuctionEvent> events, AppendedCells stream) throws SQLException {
    for (AuctionEvent event : events) {
      event.writeTo(stream);
      stream.appender.endRow();
    }
  }

  private static NetChecksum read(Query query, ResultSet rows, NetChecksum net)
      throws SQLException {
    int[] types = new int[rows.getMetaData().getColumnCount()];
    for (int index = 0; index < types.length; index++) {
      types[index] = rows.getMetaData().getColumnType(index + 1);
    }
    while (rows.next()) {
      if (query.comparesTotals()) {
        net.add(rows.getLong(2));
        net.endRow(rows.getLong(3));
      } else {
        add(rows, types, net);
      }
    }
    return net;
  }

  /** The first column is {@code _op}. */
  private static void add(ResultSet row, int[] types, NetChecksum net) throws SQLException {
    for (int column = 2; column <= types.length; column++) {
      switch (types[column - 1]) {
        case Types.VARCHAR -> net.add(row.getString(column));
        case Types.DECIMAL -> net.add(row.getBigDecimal(column).hashCode());
        default -> net.add(row.getLong(column));
      }
    }
    net.endRow(row.getString(1).equals("+") ? 1 : -1);
  }
}
