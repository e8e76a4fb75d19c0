package io.sluice.tck.outside;

import io.sluice.tck.process.Child;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttWireMessage;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/**
 * A Mosquitto on loopback, with its default limits, that keeps its sessions when it is stopped. It
 * must be on the PATH.
 */
public final class Mosquitto implements AutoCloseable {
  private static final byte[] LOGIN = HexFormat.of().parseHex("100c00044d515454040200000000");
  private static final int PUBLISH_AT_QOS_1 = 0x32;
  private static final int ANSWER_BYTES = 4;
  private static final int WINDOW = 5_000;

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
        """
            .formatted(port, System.getProperty("user.name")));
    start();
  }

  public String url() {
    return "tcp://127.0.0.1:" + port;
  }

  public int port() {
    return port;
  }

  public String log() throws IOException {
    return process.output();
  }

  /** At QoS 1, and as fast as the broker reads. Returns once it has the messages. */
  public void publish(String topic, List<String> payloads) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      OutputStream out = new BufferedOutputStream(socket.getOutputStream());
      out.write(LOGIN);
      out.flush();
      socket.getInputStream().skipNBytes(ANSWER_BYTES);
      byte[] name = topic.getBytes(StandardCharsets.UTF_8);
      for (int from = 0; from < payloads.size(); from += WINDOW) {
        int count = Math.min(WINDOW, payloads.size() - from);
        for (int id = 1; id <= count; id++) {
          // By hand, since Paho refuses some valid topics.
          byte[] payload = payloads.get(from + id - 1).getBytes(StandardCharsets.UTF_8);
          ByteBuffer body = ByteBuffer.allocate(4 + name.length + payload.length);
          out.write(PUBLISH_AT_QOS_1);
          out.write(MqttWireMessage.encodeMBI(body.capacity()));
          out.write(
              body.putChar((char) name.length).put(name).putChar((char) id).put(payload).array());
        }
        out.flush();
        socket.getInputStream().skipNBytes((long) ANSWER_BYTES * count);
      }
    }
  }

  /** At QoS 1, one by one, at any broker. */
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

  /** One of MQTT 3.1.1 that has taken the topic's retained message, which must exist. */
  public void leaveSession(String clientId, String topic)
      throws MqttException, InterruptedException {
    try (MqttClient client = new MqttClient(url(), clientId, new MemoryPersistence())) {
      MqttConnectOptions options = new MqttConnectOptions();
      options.setCleanSession(false);
      client.connect(options);
      CountDownLatch taken = new CountDownLatch(1);
      client.subscribe(topic, 1, (name, message) -> taken.countDown());
      taken.await();
      // Its answer follows the acknowledgement.
      client.unsubscribe("none");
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
