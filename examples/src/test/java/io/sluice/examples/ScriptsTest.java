package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.gateway.demo.SimulatedSensors;
import io.sluice.planner.SqlScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the SQL scripts on the demo's sensors. */
class ScriptsTest {
  private static final Path SAMPLE_CONFIG = Path.of("../gateway-server/src/archive/config");

  private static EmbeddedBroker broker;
  private static SimulatedSensors sensors;

  private Connection connection;

  @BeforeAll
  static void startSensors() {
    broker = EmbeddedBroker.start(0);
    sensors = SimulatedSensors.start(broker.url(), Throwable::printStackTrace);
  }

  @AfterAll
  static void stopSensors() {
    sensors.close();
    broker.close();
  }

  @BeforeEach
  void connect(@TempDir Path data) throws SQLException {
    connection =
        DriverManager.getConnection(
            "jdbc:sluice:file:%s?mqtt=%s&configDir=%s"
                .formatted(data, broker.url(), SAMPLE_CONFIG));
  }

  @AfterEach
  void disconnect() throws SQLException {
    connection.close();
  }

  @Test
  void administrationSetsUpAlertsAndCanBeRunAgain() throws Exception {
    for (int run = 0; run < 2; run++) {
      assertThat(run(Path.of("sql/administration.sql")))
          .containsExactly("plant|connected|0|0", "too_hot|standing|running");
    }

    assertThat(
            run(
                """
                CREATE STREAM heard (device STRING, highest FLOAT) WITH (DATASOURCE='alerts/too-hot');
                SELECT STREAM device, highest > 60 FROM heard LIMIT 1
                """))
        .containsExactly("boiler|true");
  }

  @Test
  void dashboardGivesATrendAndEachDevicesLastReading() throws Exception {
    assertThat(String.join("\n", run(Path.of("sql/dashboard.sql"))))
        .matches(
            "([-\\d]+ [:.\\d]+\\|[6-9]\\d\\.\\d+\n){3}"
                + "boiler\\|[.\\d]+\nfreezer\\|-[.\\d]+\ngreenhouse\\|[.\\d]+");
  }

  @Test
  void theSampleConfigKeepsEachDevicesLastReading() throws Exception {
    assertThat(run(SAMPLE_CONFIG.resolve("init.sql"))).isEmpty();

    assertThat(run("SELECT STREAM temperature < 0 FROM latest WHERE device = 'freezer' LIMIT 1"))
        .containsExactly("true");
  }

  private List<String> run(Path script) throws IOException, SQLException {
    return run(Files.readString(script));
  }

  /** The rows of all its queries. */
  private List<String> run(String script) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      for (String sql : SqlScript.split(script)) {
        if (statement.execute(sql)) {
          ResultSet rows = statement.getResultSet();
          while (rows.next()) {
            StringJoiner line = new StringJoiner("|");
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
              line.add(rows.getString(column));
            }
            lines.add(line.toString());
          }
        }
      }
    }
    return lines;
  }
}
