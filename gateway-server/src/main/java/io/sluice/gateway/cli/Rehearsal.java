package io.sluice.gateway.cli;

import io.sluice.engine.api.Engine;
import io.sluice.engine.api.Role;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Access;
import io.sluice.gateway.http.Gateway;
import io.sluice.gateway.login.PasswordHash;
import io.sluice.gateway.login.User;
import io.sluice.gateway.login.UserDirectory;
import io.sluice.gateway.login.UsersFile;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Does what a gateway does in its first seconds, so that the launcher can archive the classes for
 * quicker starts. It takes an empty directory, and listens on loopback for a user of its own.
 */
public final class Rehearsal {
  private static final List<String> STATEMENTS =
      List.of(
          "CREATE STREAM s (k STRING, v FLOAT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
              + " RETAIN='1h')",
          "CREATE TABLE t (k STRING PRIMARY KEY, v FLOAT)",
          "CREATE MATERIALIZED VIEW m AS SELECT s.k, window_end, AVG(s.v) AS v FROM"
              + " TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' SECOND)) s GROUP BY s.k,"
              + " window_end",
          "INSERT INTO t VALUES ('a', 1)",
          "INSERT INTO s VALUES ('a', 1, 0), ('a', 2, 5000)",
          "SELECT k, m.v FROM m JOIN t USING (k) WHERE m.v > 0 ORDER BY k LIMIT 1",
          "SELECT STREAM k FROM s WHERE v > 0 LIMIT 0");

  private Rehearsal() {}

  public static void main(String[] arguments) throws SQLException {
    var unused = SluiceCommand.commandLine().parseArgs("server");
    Path directory = Path.of(arguments[0]);
    String password = UUID.randomUUID().toString();
    UsersFile users = new UsersFile(directory.resolve("users"));
    users.put(new User("rehearsal", Role.ADMIN, PasswordHash.of(password, 1)));
    Access access = new Access(UserDirectory.of(users), Optional.empty(), List.of());
    Settings settings =
        Settings.DEFAULTS.with(Setting.DATA_DIR, directory.resolve("data").toString());
    try (Engine engine = StorageFlags.startEngine(settings);
        Gateway gateway = Gateway.start(engine, settings, "127.0.0.1", 0, access);
        Connection connection =
            DriverManager.getConnection(gateway.jdbcUrl(), "rehearsal", password);
        Statement statement = connection.createStatement()) {
      for (String sql : STATEMENTS) {
        if (statement.execute(sql)) {
          try (ResultSet rows = statement.getResultSet()) {
            rows.next();
          }
        }
      }
    }
  }
}
