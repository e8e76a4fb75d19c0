package io.sluice.connectors;

import static io.sluice.connectors.Fixture.row;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.SluiceException;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MqttWebSocketTest {
  private static final int BINARY = 0x02;
  private static final int LAST_CONTINUATION = 0x80;
  private static final int PING = 0x89;

  @TempDir private static Path directory;
  private static TestBroker broker;

  @BeforeAll
  static void start() throws Exception {
    broker = new TestBroker(directory, 0);
    // On a busy machine both ends load their classes for longer than a login may take.
    Fixture first = new Fixture("ws://127.0.0.1:" + broker.port(0), null);
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .ignoreException(SluiceException.class)
        .untilAsserted(() -> Recorder.open(first.stream("", "DATASOURCE=first")).close());
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
  }

  @Test
  void aStreamAndASinkSpeakToABrokersOwnWebSocket() throws Exception {
    Fixture fixture = new Fixture("ws://127.0.0.1:" + broker.port(0), null);
    String text = "x".repeat(50_000);
    try (Recorder recorder = Recorder.open(fixture.stream("", "DATASOURCE=own"));
        SinkWriter writer = fixture.writer("t STRING", "DATASOURCE=own")) {
      writer.write(List.of(row(text), row("y")));

      assertThat(recorder.awaitPayloads(2))
          .containsExactly("{\"t\":\"" + text + "\"}", "{\"t\":\"y\"}");
    }
  }

  @Test
  void pingsAndContinuationsKeepTheConnectionAndTheAddressKeepsItsQuery() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket upstream = new Socket(InetAddress.getLoopbackAddress(), broker.port(0))) {
      Future<String> request =
          threads.submit(
              () -> {
                Socket client = server.accept();
                String head = upgrade(client);
                var unusedUp = threads.submit(() -> unwrap(client, upstream));
                var unusedDown = threads.submit(() -> wrapInPieces(upstream, client));
                return head;
              });
      Fixture fixture =
          new Fixture("ws://127.0.0.1:" + server.getLocalPort() + "/in?token=a%20b", null);
      try (Recorder recorder = Recorder.open(fixture.stream("", "DATASOURCE=pieces"))) {
        broker.publish("pieces", "x".repeat(1000));
        broker.publish("pieces", "y");

        assertThat(recorder.awaitPayloads(2)).containsExactly("x".repeat(1000), "y");
        assertThat(recorder.notices).isEmpty();
        assertThat(request.get()).startsWith("GET /in?token=a%20b HTTP/1.1");
      }
    } finally {
      threads.shutdownNow();
    }
  }

  /** Gives the request's head. */
  private static String upgrade(Socket client) throws Exception {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) new DataInputStream(client.getInputStream()).readUnsignedByte());
    }
    Matcher key = Pattern.compile("(?i)Sec-WebSocket-Key: (\\S+)").matcher(head);
    assertThat(key.find()).isTrue();
    byte[] proof =
        MessageDigest.getInstance("SHA-1")
            .digest((key.group(1) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").getBytes(US_ASCII));
    String answer =
        String.join(
            "\r\n",
            "HTTP/1.1 101 Switching Protocols",
            "Upgrade: websocket",
            "Connection: Upgrade",
            "Sec-WebSocket-Protocol: mqtt",
            "Sec-WebSocket-Accept: " + Base64.getEncoder().encodeToString(proof),
            "\r\n");
    client.getOutputStream().write(answer.getBytes(US_ASCII));
    return head.toString();
  }

  /** The client's frames are all short. */
  private static Void unwrap(Socket client, Socket upstream) throws IOException {
    DataInputStream in = new DataInputStream(client.getInputStream());
    for (int kind = in.read(); kind >= 0; kind = in.read()) {
      int length = in.readUnsignedByte() & 0x7F;
      byte[] mask = in.readNBytes(4);
      byte[] body = in.readNBytes(length);
      for (int i = 0; i < body.length; i++) {
        body[i] ^= mask[i % mask.length];
      }
      if ((kind & 0x0F) == BINARY) {
        upstream.getOutputStream().write(body);
      }
    }
    return null;
  }

  private static Void wrapInPieces(Socket upstream, Socket client) throws IOException {
    try (client) {
      InputStream in = upstream.getInputStream();
      OutputStream out = client.getOutputStream();
      byte[] bytes = new byte[100];
      for (int count = in.read(bytes); count > 0; count = in.read(bytes)) {
        out.write(
            new byte[] {
              BINARY, 1, bytes[0], (byte) PING, 0, (byte) LAST_CONTINUATION, (byte) (count - 1)
            });
        out.write(bytes, 1, count - 1);
      }
    }
    return null;
  }
}
