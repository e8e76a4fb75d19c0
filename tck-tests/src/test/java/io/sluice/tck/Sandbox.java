package io.sluice.tck;

import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.gateway.http.Gateway;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** A new engine with an empty catalog, and a broker that no other test uses meanwhile. */
final class Sandbox implements AutoCloseable {
  /** Brokers are slow to start, so they serve one test after another until the JVM ends. */
  private static final Queue<EmbeddedBroker> IDLE_BROKERS = new ConcurrentLinkedQueue<>();

  private static final String FILES = "cases/files";

  private final EmbeddedBroker broker =
      Objects.requireNonNullElseGet(IDLE_BROKERS.poll(), Sandbox::newBroker);
  private final String jdbcUrl;
  private Engine engine;
  private Gateway gateway;

  Sandbox(Mode mode) {
    if (mode == Mode.EMBEDDED) {
      jdbcUrl =
          "jdbc:sluice:mem:"
              + UUID.randomUUID()
              + "?lifetime=connections&mqtt="
              + broker.url()
              + "&filesDir="
              + FILES;
    } else {
      Settings settings =
          Settings.DEFAULTS.with(Setting.MQTT, broker.url()).with(Setting.FILES_DIR, FILES);
      engine = LocalEngine.start(settings);
      gateway = Gateway.start(engine, settings, "127.0.0.1", 0);
      jdbcUrl = gateway.jdbcUrl() + (mode == Mode.REMOTE_FETCH_SIZE_1 ? "?fetchSize=1" : "");
    }
  }

  String jdbcUrl() {
    return jdbcUrl;
  }

  String brokerUrl() {
    return broker.url();
  }

  @Override
  public void close() {
    if (gateway != null) {
      gateway.close();
      engine.close();
    }
    IDLE_BROKERS.add(broker);
  }

  /**
   * A broker loads its classes for its first client, which on a busy machine is slower than a query
   * waits.
   */
  private static EmbeddedBroker newBroker() {
    EmbeddedBroker broker = EmbeddedBroker.start(0);
    MqttConnectOptions patient = new MqttConnectOptions();
    patient.setKeepAliveInterval(0);
    try (MqttClient first = new MqttClient(broker.url(), "first", new MemoryPersistence())) {
      first.connect(patient);
      first.subscribe("first", 1);
      first.disconnect();
    } catch (MqttException e) {
      throw new IllegalStateException(e);
    }
    return broker;
  }
}
