package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MqttTest {
  @TempDir private static Path directory;
  private static TestBroker broker;

  private final Fixture fixture = new Fixture(broker.url(), null);

  @BeforeAll
  static void start() throws Exception {
    broker = new TestBroker(directory, 0);
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
  }

  @AfterEach
  void noThreadIsLeft() {
    Recorder.awaitTrue(() -> clientThreads().isEmpty());
  }

  @Test
  void overlappingFiltersEachGetTheirMessagesWithMetadata() throws IOException {
    try (Recorder one = Recorder.open(fixture.stream("v BIGINT", "DATASOURCE=plant/+/flow"));
        Recorder any = Recorder.open(fixture.stream("v BIGINT", "DATASOURCE=plant/#", "QOS=0"))) {
      broker.publish("plant/a/b/flow", "{\"v\":1}");
      broker.publish("depot/a/flow", "{\"v\":2}");
      broker.publish("plant/🔥/flow", "{\"v\":3}");
      one.awaitPayloads(1);
      any.awaitPayloads(2);

      assertThat(one.decode("qos", "topic").cleanRows()).containsExactly("3|1|plant/🔥/flow");
      assertThat(any.decode("qos").cleanRows()).containsExactly("1|0", "3|0");
      assertThat(clientThreads()).isNotEmpty().allMatch(Thread::isDaemon);
    }
  }

  @Test
  void aMessageThatIsOvertakenBeforeItsReleaseKeepsItsTopicAndPayload() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      fixture.createConnection(
          "old", "SERVER=tcp://127.0.0.1:" + server.getLocalPort(), "PROTOCOL_VERSION=3.1.1");
      StreamBinding stream = fixture.stream("v BIGINT", "DATASOURCE=#", "QOS=2", "CONF_KEY=old");
      CompletableFuture<Recorder> opening =
          CompletableFuture.supplyAsync(() -> Recorder.open(stream));
      try (Socket client = server.accept()) {
        InputStream in = client.getInputStream();
        OutputStream out = client.getOutputStream();
        readPacket(in);
        out.write(new byte[] {0x20, 2, 0, 0});
        assertThat(readPacket(in)).as("a ping").isEmpty();
        byte[] subscribe = readPacket(in);
        out.write(new byte[] {(byte) 0x90, 3, subscribe[0], subscribe[1], 2});
        try (Recorder recorder = opening.get()) {
          out.write(publishPacket(2, 'a', 1));
          out.write(publishPacket(2, 'b', 2));
          out.write(publishPacket(1, 'c', 3));
          out.write(new byte[] {0x62, 2, 0, 2, 0x62, 2, 0, 1});
          recorder.awaitPayloads(3);

          assertThat(recorder.decode("topic", "qos").cleanRows())
              .containsExactlyInAnyOrder("1|a|2", "2|b|2", "3|c|1");
        }
      }
    }
  }

  @Test
  void anOversizedMessageIsRejectedBetweenGoodOnes() throws IOException {
    String largest = "x".repeat(Fixture.MAX_MESSAGE_SIZE);
    try (Recorder recorder = Recorder.open(fixture.stream("", "DATASOURCE=big"))) {
      broker.publish("big", largest);
      broker.publish("big", largest.repeat(3));
      broker.publish("big", "");

      assertThat(recorder.awaitPayloads(2)).containsExactly(largest, "");
      assertThat(recorder.notices).singleElement().asString().contains("--max-message-size");
    }
  }

  @Test
  void nothingIsLostWhenTheListenerBlocksForLongerThanTheKeepAlive() throws Exception {
    fixture.createConnection("quick", "SERVER=" + broker.url(), "KEEP_ALIVE=2s");
    List<String> payloads = IntStream.range(0, 200).mapToObj(i -> i + " ".repeat(20_000)).toList();
    try (Recorder held = Recorder.openHeld(fixture.stream("", "DATASOURCE=q", "CONF_KEY=quick"))) {
      for (String payload : payloads) {
        broker.publish("q", payload);
      }
      Thread.sleep(6_000);
      held.gate.countDown();
      Recorder.awaitTrue(() -> held.messages.size() == payloads.size() || !held.notices.isEmpty());

      assertThat(held.notices).isEmpty();
      assertThat(held.awaitPayloads(payloads.size())).isEqualTo(payloads);
    }
  }

  @Test
  void closingUnblocksAListenerThatPushesBack() throws Exception {
    Recorder held = Recorder.openHeld(fixture.stream("", "DATASOURCE=held"));
    for (int i = 0; i < 60; i++) {
      broker.publish("held", " ".repeat(50_000));
    }
    held.called.await();
    held.close();

    assertThat(held.messages).isEmpty();
    assertThat(held.notices).isEmpty();
  }

  @Test
  void aRestartedBrokerIsSubscribedAgain(@TempDir Path home) throws Exception {
    TestBroker first = new TestBroker(home, 0);
    int port = first.port(0);
    try (Recorder recorder =
        Recorder.open(new Fixture(first.url(), null).stream("", "DATASOURCE=t"))) {
      first.publish("t", "before");
      recorder.awaitPayloads(1);
      first.close();
      assertThat(recorder.awaitNotice("disconnected")).contains("127.0.0.1:" + port);
      try (TestBroker second = new TestBroker(home, port)) {
        recorder.awaitNotice("reconnected");
        second.publish("t", "after");

        assertThat(recorder.awaitPayloads(2)).containsExactly("before", "after");
      }
    }
  }

  @Test
  void aServerThatHangsUpIsSilentOrIsGoneIsUnavailable() throws Exception {
    StreamBinding stream;
    try (ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      stream =
          new Fixture("tcp://127.0.0.1:" + server.getLocalPort(), null).stream("", "DATASOURCE=t");
      CompletableFuture<String> hungUp = CompletableFuture.supplyAsync(() -> failureOf(stream));
      server.accept().close();
      assertThat(hungUp.get()).contains("127.0.0.1:" + server.getLocalPort());
      assertThat(failureOf(stream)).contains("did not answer");
    }
    assertThat(failureOf(stream)).contains("refused", "--mqtt");
  }

  @Test
  void connectionsCarryCredentials(@TempDir Path config) throws IOException {
    Files.writeString(config.resolve("secret"), TestBroker.PASSWORD + "\r\n");
    Files.writeString(
        config.resolve("mqtt_source.yaml"),
        """
        # Shared by the sections below
        default:
          qos: 0
          servers: [%s]
          username: ann
          password: 0123
          protocolVersion: 3.1
          bufferLength: 102400
          insecureSkipVerify: false
        demo_conf:
          clientid: gateway
        wrong:
          password: guess
        """
            .formatted(broker.url()));
    Fixture configured = new Fixture(null, config);
    configured.createConnection(
        "filed", "SERVER=" + broker.url(), "USERNAME=" + TestBroker.USER, "PASSWORD_FILE=secret");
    StreamBinding section = configured.stream("v BIGINT", "DATASOURCE=c", "CONF_KEY=Demo_Conf");

    assertThat(failureOf(configured.stream("", "DATASOURCE=c", "CONF_KEY=wrong")))
        .contains("PASSWORD")
        .doesNotContain("guess");
    try (Recorder first = Recorder.open(section);
        Recorder sameId = Recorder.open(section);
        Recorder filed = Recorder.open(configured.stream("", "DATASOURCE=c", "CONF_KEY=filed"))) {
      broker.publish("c", "{\"v\":1}");
      for (Recorder recorder : List.of(first, sameId, filed)) {
        assertThat(recorder.awaitPayloads(1)).hasSize(1);
        assertThat(recorder.notices).isEmpty();
      }
      assertThat(first.decode("qos").cleanRows()).containsExactly("1|0");
    }
  }

  static String failureOf(StreamBinding stream) {
    SluiceException failure =
        org.junit.jupiter.api.Assertions.assertThrows(
            SluiceException.class, () -> Recorder.open(stream).close());
    assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_UNAVAILABLE);
    return failure.getMessage();
  }

  private static List<Thread> clientThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("(MQTT \\w+:|sluice-mqtt).*"))
        .toList();
  }

  /** The body of a short packet. */
  private static byte[] readPacket(InputStream in) throws IOException {
    return in.readNBytes(in.readNBytes(2)[1]);
  }

  /** With the digit as its id and as its field {@code v}. */
  private static byte[] publishPacket(int qos, char topic, int digit) {
    byte[] payload = Fixture.bytes("{\"v\":" + digit + "}");
    return ByteBuffer.allocate(7 + payload.length)
        .put((byte) (0x30 | qos << 1))
        .put((byte) (5 + payload.length))
        .putShort((short) 1)
        .put((byte) topic)
        .putShort((short) digit)
        .put(payload)
        .array();
  }
}
