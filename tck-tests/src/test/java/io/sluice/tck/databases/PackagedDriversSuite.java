package io.sluice.tck.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.tck.outside.GatewayProcess;
import io.sluice.tck.outside.Sluice;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server jar reaches MariaDB and SQLite as the manual says. */
class PackagedDriversSuite {
  @TempDir private Path directory;

  @Test
  void sqliteIsIncludedAndMariaDbsDriverIsAPlugIn() throws Exception {
    Path plugins = Files.createDirectories(directory.resolve("config/plugins"));
    try (TestDatabase from = new Sqlite();
        TestDatabase to = new MariaDb();
        GatewayProcess gateway = new GatewayProcess(directory, "--config-dir config")) {
      from.execute("CREATE TABLE t (id int, name text)", "INSERT INTO t VALUES (1, 'press')");
      to.execute("CREATE TABLE t (name varchar(9) PRIMARY KEY)");
      String connect =
          "CREATE CONNECTION plant WITH (TYPE='jdbc', URL='%s', USERNAME='%s', PASSWORD='%s')"
              .formatted(to.url(), TestDatabase.USER, TestDatabase.PASSWORD);
      try (Connection sluice = gateway.start();
          Statement statement = sluice.createStatement()) {
        assertThatThrownBy(() -> statement.execute(connect)).hasMessageContaining("plugins/");
      }
      URL driver =
          DriverManager.getDriver(to.url())
              .getClass()
              .getProtectionDomain()
              .getCodeSource()
              .getLocation();
      Files.copy(Path.of(driver.toURI()), plugins.resolve("mariadb.jar"));
      try (Connection sluice = gateway.start();
          Statement statement = sluice.createStatement()) {
        for (String sql :
            List.of(
                connect,
                "CREATE CONNECTION lite WITH (TYPE='jdbc', URL='" + from.url() + "')",
                "CREATE TABLE m (id BIGINT, name STRING) WITH (TYPE='jdbc', CONF_KEY='lite',"
                    + " DATASOURCE='t')",
                "CREATE SINK target WITH (TYPE='jdbc', CONF_KEY='plant', DATASOURCE='t',"
                    + " KEY='name')",
                "CREATE STREAM s (k BIGINT) WITH (TYPE='memory')",
                "CREATE QUERY q AS INSERT INTO target SELECT STREAM m.name FROM s JOIN m ON m.id ="
                    + " s.k",
                "INSERT INTO s VALUES (1)")) {
          statement.execute(sql);
        }
        Sluice.eventually(() -> assertThat(to.rows("SELECT * FROM t")).containsExactly("press"));
      }
    }
  }
}
