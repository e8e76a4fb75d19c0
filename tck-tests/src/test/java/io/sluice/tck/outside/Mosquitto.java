package io.sluice.tck.outside;

import io.sluice.tck.process.Child;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** A Mosquitto on loopback that keeps its sessions when it is stopped. It must be on the PATH. */
public final class Mosquitto implements AutoCloseable {
  private final Path directory;
  private final int port = Ports.free();
  private Child process;

  /** Keeps its data in the directory. */
  public Mosquitto(Path directory) throws IOException {
    this.directory = directory;
    Files.writeString(
        directory.resolve("mosquitto.conf"),
        """
        listener %d 127.0.0.1
        allow_anonymous true
        user %s
        persistence true
        max_inflight_messages 1000
        max_queued_messages 1000000
        """
            .formatted(port, System.getProperty("user.name")));
    start();
  }

  public String url() {
    return "tcp://127.0.0.1:" + port;
  }

  /** At QoS 1. Returns once the broker has the messages. */
  public void publish(String topic, List<String> payloads) throws MqttException {
    publish(url(), topic, payloads);
  }

  /** The same at any broker. */
  public static void publish(String url, String topic, List<String> payloads) throws MqttException {
    try (MqttClient client =
        new MqttClient(url, MqttClient.generateClientId(), new MemoryPersistence())) {
      MqttConnectOptions options = new MqttConnectOptions();
      options.setMaxInflight(payloads.size());
      client.connect(options);
      for (String payload : payloads) {
        client.publish(topic, payload.getBytes(StandardCharsets.UTF_8), 1, false);
      }
      client.disconnect();
    }
  }

  public void start() throws IOException {
    process =
        new Child(
            new ProcessBuilder("mosquitto", "-c", "mosquitto.conf")
                .directory(directory.toFile())
                .redirectErrorStream(true));
    process.awaitOutput("mosquitto version .* running");
  }

  public void stop() throws IOException, InterruptedException {
    process.signal("TERM");
    process.awaitExit();
    close();
  }

  @Override
  public void close() throws IOException {
    if (process != null) {
      process.close();
      process = null;
    }
  }
}
