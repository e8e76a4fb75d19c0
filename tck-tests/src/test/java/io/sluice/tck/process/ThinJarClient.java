package io.sluice.tck.process;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.jdbc.SluiceDataSource;
import io.sluice.jdbc.Subscription;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Uses each part of the driver that leans on a library, and prints what it gets. */
public final class ThinJarClient {
  private ThinJarClient() {}

  /** Takes a gateway's URL, then the names of classes that the program loads for itself first. */
  public static void main(String[] arguments) throws Exception {
    for (String name : List.of(arguments).subList(1, arguments.length)) {
      Class.forName(name);
    }
    SluiceDataSource source = new SluiceDataSource();
    source.setUrl(arguments[0]);
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE STREAM s (tags ARRAY(STRING)) WITH (TYPE='memory')");
      SluiceConnection sluice = connection.unwrap(SluiceConnection.class);
      CompletableFuture<Object> heard = new CompletableFuture<>();
      try (Subscription unused =
              sluice.subscribe(
                  "SELECT tags[1] AS tag FROM s",
                  (fresh, old) -> heard.complete(fresh[0].get("tag")));
          ResultSet rows = statement.executeQuery("SELECT STREAM tags FROM s LIMIT 2");
          PreparedStatement insert = connection.prepareStatement("INSERT INTO s VALUES (?)")) {
        insert.setObject(1, List.of("a"));
        insert.execute();
        try (Appender appender = sluice.appender("s")) {
          appender.append(List.of("b")).endRow();
        }
        while (rows.next()) {
          System.out.println(rows.getString(1));
        }
        System.out.println(heard.get());
      }
      DatabaseMetaData metadata = connection.getMetaData();
      System.out.println(connection.isValid(60) && metadata.getSQLKeywords().contains("STREAM"));
    }
    for (String wrong : List.of("?maxStreamTime=soon", "?fetchSise=1")) {
      try {
        DriverManager.getConnection(arguments[0] + wrong).close();
      } catch (SQLException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
