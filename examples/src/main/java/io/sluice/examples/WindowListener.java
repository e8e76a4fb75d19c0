package io.sluice.examples;

import io.sluice.jdbc.Event;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.jdbc.Subscription;
import io.sluice.jdbc.UpdateListener;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CountDownLatch;

/**
 * Prints the trades that enter and leave a window of the last two. While a gateway runs:
 *
 * <pre>java -cp sluice-jdbc.jar WindowListener.java [URL]</pre>
 */
public final class WindowListener {
  /** A row of the query. Its components have the names of the columns. */
  public record Trade(String symbol, double price) {}

  private WindowListener() {}

  public static void main(String[] arguments) throws SQLException, InterruptedException {
    String url = arguments.length > 0 ? arguments[0] : "jdbc:sluice://127.0.0.1:8765";
    CountDownLatch updates = new CountDownLatch(3);
    UpdateListener listener =
        (newEvents, oldEvents) -> {
          // A side with no rows is null.
          if (newEvents != null) {
            print("enters", newEvents);
          }
          if (oldEvents != null) {
            print("leaves", oldEvents);
          }
          updates.countDown();
        };

    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE STREAM IF NOT EXISTS trades (symbol STRING, price FLOAT) WITH (TYPE='memory')");
      SluiceConnection sluice = connection.unwrap(SluiceConnection.class);
      try (Subscription subscription =
          sluice.subscribe("SELECT IRSTREAM symbol, price FROM trades#length(2)", listener)) {
        statement.execute("INSERT INTO trades VALUES ('OAK', 10.5), ('ELM', 7.25), ('ASH', 3.0)");
        // The listener runs on a daemon thread, so main has to wait for it.
        updates.await();
      }
    }
  }

  private static void print(String change, Event[] events) {
    for (Event event : events) {
      System.out.println(change + " " + event.as(Trade.class));
    }
  }
}
