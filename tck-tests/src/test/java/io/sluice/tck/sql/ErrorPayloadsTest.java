package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.tck.Results;
import io.sluice.tck.outside.Mosquitto;
import io.sluice.tck.outside.Sluice;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code sys.errors} shows of the message behind an error. */
class ErrorPayloadsTest {
  private static final String VIEW =
      "CREATE MATERIALIZED VIEW %s AS SELECT COUNT(*) AS c, AVG(temp) AS a FROM s#time(1 sec) WHERE"
          + " 6 / n > 0";

  private static EmbeddedBroker broker;

  private final String topic = UUID.randomUUID().toString();
  @TempDir private Path directory;
  private Sluice sluice;

  @BeforeAll
  static void startBroker() {
    broker = EmbeddedBroker.start(0);
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void start() throws SQLException {
    sluice = new Sluice(directory);
    sluice.run(
        "CREATE CONNECTION b WITH (SERVER='" + broker.url() + "')",
        "CREATE STREAM s (device STRING, ts BIGINT, n BIGINT, temp FLOAT, parts ARRAY(STRUCT(v"
            + " BIGINT))) WITH (CONF_KEY='b', DATASOURCE='"
            + topic
            + "', TIMESTAMP='ts', TIMESTAMP_UNIT='ms',"
            + " RETAIN='1h')");
  }

  @AfterEach
  void stop() throws SQLException {
    sluice.close();
  }

  @Test
  void aViewShowsMessagesAsTheyCameAlsoFromStoredHistory() throws Exception {
    String faulty = "{\"device\": \"a\", \"ts\": 90000000, \"n\": 1, \"temp\": \"hot\", \"x\": 1}";
    String failing = "{\"device\": \"b\", \"ts\": 90000001, \"n\": 0}";
    String late = "{\"device\": \"c\", \"ts\": 5, \"n\": 1, \"x\": 2}";
    ResultSet errors = errors();
    sluice.run(VIEW.formatted("live"));
    publish(faulty, failing, late);
    List<String> live = Results.take(errors, 3);
    assertThat(live)
        .contains("row_error|" + faulty, "late|" + late)
        .anyMatch(row -> row.contains("\"b\""));

    sluice.close();
    sluice.start();
    errors = errors();
    sluice.run(VIEW.formatted("rebuilt"));
    assertThat(Results.take(errors, 3))
        .contains("row_error|" + faulty, "late|" + late)
        .anyMatch(
            row -> row.startsWith("row_error|stored as {\"device\":\"b\",") && row.contains(topic));
    try (ResultSet plain = sluice.query("SELECT temp FROM s")) {
      Results.rest(plain);
      assertThat(Results.warnings(plain)).anyMatch(warning -> warning.contains(faulty));
    }
  }

  @Test
  void aFailingExpressionShowsItsOwnMessageOfABatch() throws Exception {
    ResultSet errors = errors();
    try (ResultSet unused = sluice.query("SELECT STREAM 6 / n FROM s")) {
      String message = "[{\"ts\": 1, \"n\": \"x\"}, {\"ts\": 2, \"n\": 1}]";
      publish(message, "{\"device\": \"b\", \"ts\": 3, \"n\": 0}");

      assertThat(Results.take(errors, 2))
          .containsExactly(
              "row_error|" + message, "row_error|{\"device\": \"b\", \"ts\": 3, \"n\": 0}");
    }
  }

  @Test
  void aLongMessageShowsThePartAtFaultAndBytesAreHex() throws Exception {
    String padding = "é".repeat(3000);
    String parts = "{\"v\":1},".repeat(900);
    ResultSet errors = errors();
    try (ResultSet unused = sluice.query("SELECT STREAM temp, parts FROM s")) {
      publish(
          "{\"device\":\"a\",\"ts\":1,\"x\":\""
              + padding
              + "\",\"TEMP\":\"hot\",\"y\":\""
              + padding
              + "\"}");
      assertThat(Results.take(errors, 1).get(0))
          .startsWith("row_error|{\"device\":\"a\"")
          .contains("é...é", "\"TEMP\":\"hot\"")
          .endsWith("é...")
          .hasSizeLessThan(1000);

      publish("{\"ts\":2,\"parts\":[" + parts + "{\"v\":\"bad\"}," + parts + "{}]}");
      assertThat(Results.take(errors, 1).get(0)).contains("{\"v\":\"bad\"}");

      publish(
          IntStream.range(0, 200)
              .mapToObj(
                  n ->
                      "{\"device\":\"d%d\",\"ts\":3,\"temp\":%s}".formatted(n, n == 150 ? "[]" : n))
              .collect(Collectors.joining(",", "[", "]")));
      assertThat(Results.take(errors, 1).get(0)).startsWith("row_error|...{\"device\":\"d150\"");

      publish(
          "{\"ts\":4,\"x\":\"" + padding + "\" oops}",
          "\b\u0001\u0010z",
          "{\"device\": \"a\u0001b\", \"ts\": ");
      assertThat(Results.take(errors, 3))
          .satisfiesExactly(
              row -> assertThat(row).startsWith("rejected|{\"ts\":4").endsWith("\" oops}"),
              row -> assertThat(row).isEqualTo("rejected|0x0801107a"),
              row -> assertThat(row).isEqualTo("rejected|{\"device\": \"a\\x01b\", \"ts\": "));
    }
  }

  private ResultSet errors() throws SQLException {
    return sluice.query("SELECT STREAM kind, payload FROM sys.errors");
  }

  private void publish(String... messages) throws Exception {
    Mosquitto.publish(broker.url(), topic, List.of(messages));
  }
}
