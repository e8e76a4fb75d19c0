package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.examples.PlantAlerts.Alert;
import io.sluice.gateway.broker.EmbeddedBroker;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PlantAlertsTest {
  private static final Instant MORNING = Instant.parse("2025-06-01T08:00:00Z");
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Duration DAY = Duration.ofDays(1);

  private final BlockingQueue<Alert> alerts = new LinkedBlockingQueue<>();
  private EmbeddedBroker broker;
  private MqttClient machines;
  private Connection connection;

  @BeforeEach
  void start() throws Exception {
    broker = EmbeddedBroker.start(0);
    machines = new MqttClient(broker.url(), "machines", new MemoryPersistence());
    machines.connect();
    connection =
        DriverManager.getConnection(
            "jdbc:sluice:mem:" + UUID.randomUUID() + "?mqtt=" + broker.url());
  }

  @AfterEach
  void stop() throws Exception {
    connection.close();
    machines.disconnect();
    machines.close();
    broker.close();
  }

  @Test
  void aMachineIsSilentForAMinuteWhileAnotherGoesOn() throws Exception {
    PlantAlerts.watch(connection, MINUTE, DAY, alerts::add);
    send("saw", "beat", 0);
    send("press", "beat", 5);
    send("saw", "beat", 20);
    send("press", "beat", 55);
    send("press", "beat", 90);
    assertAlerts(alert("saw", "silent", 20));
  }

  @Test
  void allMachinesAreSilent() throws Exception {
    try (Connection manual = withManualClock()) {
      PlantAlerts.watch(manual, MINUTE, DAY, alerts::add);
      sendAndFallSilent(manual, "('saw', 'beat', NOW()), ('press', 'beat', NOW())");
      assertAlerts(alert("saw", "silent", 0), alert("press", "silent", 0));
    }
  }

  @Test
  void aStartHasNoStopInTime() throws Exception {
    PlantAlerts.watch(connection, DAY, MINUTE, alerts::add);
    send("saw", "start", 0);
    send("press", "start", 10);
    send("oven", "start", 20);
    send("oven", "beat", 30);
    send("saw", "stop", 60);
    send("press", "stop", 71);
    send("saw", "start", 90);
    assertAlerts(alert("press", "not stopped", 10), alert("oven", "not stopped", 20));
  }

  @Test
  void aStartIsTheLastThatThePlantSends() throws Exception {
    try (Connection manual = withManualClock()) {
      PlantAlerts.watch(manual, DAY, MINUTE, alerts::add);
      sendAndFallSilent(manual, "('saw', 'start', NOW())");
      assertAlerts(alert("saw", "not stopped", 0));
    }
  }

  private Connection withManualClock() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:sluice:mem:%s?clock=%s&connectors=memory&mqtt=%s"
            .formatted(UUID.randomUUID(), MORNING, broker.url()));
  }

  private static void sendAndFallSilent(Connection manual, String events) throws SQLException {
    try (Statement statement = manual.createStatement()) {
      statement.execute("INSERT INTO machine_events VALUES " + events);
      statement.execute("ADVANCE CLOCK BY INTERVAL '2' MINUTE");
    }
  }

  private void send(String machine, String kind, int second) throws MqttException {
    String message =
        "{\"machine\": \"%s\", \"kind\": \"%s\", \"ts\": \"%s\"}"
            .formatted(machine, kind, MORNING.plusSeconds(second));
    machines.publish("plant/" + machine, message.getBytes(StandardCharsets.UTF_8), 1, false);
  }

  private static Alert alert(String machine, String trouble, int second) {
    return new Alert(machine, trouble, MORNING.plusSeconds(second));
  }

  private void assertAlerts(Alert... expected) throws InterruptedException {
    List<Alert> raised = new ArrayList<>();
    while (raised.size() < expected.length) {
      raised.add(alerts.poll(30, TimeUnit.SECONDS));
    }
    assertThat(raised).containsExactlyInAnyOrder(expected);
    assertThat(alerts.poll(200, TimeUnit.MILLISECONDS)).isNull();
  }
}
