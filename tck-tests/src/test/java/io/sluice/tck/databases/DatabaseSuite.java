package io.sluice.tck.databases;

import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.tck.outside.Sluice;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Gives each test a new engine, and one database. The suites' names keep them out of {@code mvn
 * verify}.
 */
@Execution(ExecutionMode.SAME_THREAD)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DatabaseSuite implements LookupContract, SinkContract {
  TestDatabase database;
  Plant plant;
  Path directory;

  abstract TestDatabase create() throws Exception;

  @Override
  public Plant plant() {
    return plant;
  }

  @BeforeAll
  void startDatabase() throws Exception {
    database = create();
  }

  @AfterAll
  void removeDatabase() throws IOException {
    database.close();
  }

  @BeforeEach
  void startEngine(@TempDir Path temporary) throws SQLException {
    directory = temporary;
    plant = new Plant(new Sluice(temporary), database);
    plant.connect("db", database.url(), TestDatabase.PASSWORD);
  }

  @AfterEach
  void stopEngine() throws SQLException {
    plant.sluice().close();
  }

  void assertRefusesLogin(String url, String password) throws SQLException {
    plant.connect("other", url, password);
    plant
        .sluice()
        .run(
            "CREATE STREAM s (k BIGINT) WITH (TYPE='memory')",
            "CREATE TABLE m (id BIGINT) WITH (TYPE='jdbc', CONF_KEY='other', DATASOURCE='t')");
    assertThatThrownBy(() -> plant.find("id", "(1)"))
        .hasMessageContaining("refused the connection")
        .hasMessageNotContaining(password);
  }

  /** A lookup warns and waits while another session holds this lock. */
  void assertWaitsFor(String lock) throws SQLException {
    createMachines();
    ResultSet joined = plant.join("id");
    try (Connection blocker = database.connect();
        Statement statement = blocker.createStatement()) {
      blocker.setAutoCommit(false);
      statement.execute(lock);
      plant.insert("(2)");
      Sluice.awaitWarning(joined, "QUERY_TIMEOUT");
    }
    assertThat(take(joined, 1)).containsExactly("2|saw");
  }

  /** The column keeps whole seconds. */
  void assertRefusesRoundedTimes(String column, String stored) throws SQLException {
    for (String index : List.of("", " UNIQUE")) {
      plant.table("(k " + column + index + ", v int)");
      plant.sums("DATETIME");
      plant.insert("('2024-03-02 14:00:00', 1), ('2024-03-02 14:00:00.400', 10)");
      plant.awaitRows("SELECT concat(k, ''), v FROM t", stored + "|1");
      plant.insert(
          "('2024-03-02 14:00:00.400', 10), ('2024-03-02 14:00:05.600', 10), ('2024-03-02"
              + " 14:00:00', 1)");
      plant.awaitRows("SELECT concat(k, ''), v FROM t", stored + "|2");
      plant.awaitErrors("cannot hold the key '2024-03-02T14:00:05.600Z'");
    }
  }
}
