package io.sluice.gateway.demo;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** Thermometers that publish JSON readings to {@code sensors/<device>} until closed. */
public final class SimulatedSensors implements AutoCloseable {
  private record Sensor(String device, double usualTemperature) {}

  private static final List<Sensor> SENSORS =
      List.of(new Sensor("boiler", 78), new Sensor("freezer", -18), new Sensor("greenhouse", 27));
  private static final long PERIOD_MILLIS = 200;
  private static final int QOS = 1;

  private final MqttClient client;
  private final Thread publisher = new Thread(this::publishUntilClosed, "sluice-sensors");
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Consumer<SluiceException> onFailure;
  private final Random noise = new Random();

  private SimulatedSensors(MqttClient client, Consumer<SluiceException> onFailure) {
    this.client = client;
    this.onFailure = onFailure;
  }

  /** Starts publishing. A later failure ends it, and goes to {@code onFailure}. */
  public static SimulatedSensors start(String brokerUrl, Consumer<SluiceException> onFailure) {
    try {
      MqttClient client =
          new MqttClient(brokerUrl, MqttClient.generateClientId(), new MemoryPersistence());
      MqttConnectOptions options = new MqttConnectOptions();
      // Paho wakes a publisher before it stops counting the message as in flight.
      options.setMaxInflight(1_000);
      client.connect(options);
      SimulatedSensors sensors = new SimulatedSensors(client, onFailure);
      sensors.publisher.start();
      return sensors;
    } catch (MqttException e) {
      throw unreachable(brokerUrl, e);
    }
  }

  @Override
  public void close() {
    closed.countDown();
    try {
      publisher.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void publishUntilClosed() {
    try (client) {
      do {
        for (Sensor sensor : SENSORS) {
          client.publish("sensors/" + sensor.device(), reading(sensor), QOS, false);
        }
      } while (!closed.await(PERIOD_MILLIS, TimeUnit.MILLISECONDS));
      client.disconnect();
    } catch (MqttException | InterruptedException e) {
      onFailure.accept(unreachable(client.getServerURI(), e));
    }
  }

  private byte[] reading(Sensor sensor) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    double drift = 4 * Math.sin(now.toEpochMilli() / 10_000.0 + sensor.usualTemperature());
    double temperature = sensor.usualTemperature() + drift + noise.nextGaussian();
    return String.format(
            Locale.ROOT,
            "{\"device\":\"%s\",\"temperature\":%.1f,\"ts\":\"%s\"}",
            sensor.device(),
            temperature,
            now)
        .getBytes(StandardCharsets.UTF_8);
  }

  private static SluiceException unreachable(String brokerUrl, Exception cause) {
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE,
        "The simulated sensors cannot publish to " + brokerUrl + ": " + cause.getMessage(),
        cause);
  }
}
