package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A unit test of production DDL, to copy. It needs no broker, and never sleeps. */
class ColdRoomsTest {
  private Connection db;

  @BeforeEach
  void runProductionDdl() throws IOException, SQLException {
    db =
        DriverManager.getConnection(
            "jdbc:sluice:mem:" + UUID.randomUUID() + "?clock=manual&connectors=memory");
    for (String sql : Files.readString(Path.of("sql/cold-rooms.sql")).split(";\\R", -1)) {
      if (!sql.isBlank()) {
        run(sql);
      }
    }
    run("INSERT INTO room_limits VALUES ('dairy', 6), ('fish', 2)");
  }

  /** The engine stops with its last connection. */
  @AfterEach
  void stopEngine() throws SQLException {
    db.close();
  }

  @Test
  void aRoomAboveItsLimitIsReportedWhenTheWindowEnds() throws SQLException {
    publish("store/dairy/temperature", "{\"celsius\": 4}");
    publish("store/fish/temperature", "{\"celsius\": 4}");

    run("ADVANCE CLOCK BY INTERVAL '4' MINUTE");
    assertThat(column("SELECT room FROM too_warm")).isEmpty();

    run("ADVANCE CLOCK BY INTERVAL '1' MINUTE");
    assertThat(column("SELECT room FROM too_warm")).containsExactly("fish");
  }

  @Test
  void aSilentRoomIsPagedOnce() throws SQLException {
    publish("store/dairy/temperature", "{\"celsius\": 4}");

    run("ADVANCE CLOCK BY INTERVAL '9' MINUTE");
    assertThat(column("SELECT _payload FROM pager")).isEmpty();

    run("ADVANCE CLOCK BY INTERVAL '1' YEAR");
    assertThat(column("SELECT _payload FROM pager")).containsExactly("{\"room\":\"dairy\"}");
  }

  private void publish(String topic, String payload) throws SQLException {
    try (PreparedStatement insert =
        db.prepareStatement("INSERT INTO rooms (_meta_topic, _payload) VALUES (?, ?)")) {
      insert.setString(1, topic);
      insert.setString(2, payload);
      insert.execute();
    }
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = db.createStatement()) {
      statement.execute(sql);
    }
  }

  private List<String> column(String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = db.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }
}
