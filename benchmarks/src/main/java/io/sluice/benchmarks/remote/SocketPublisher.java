package io.sluice.benchmarks.remote;

import io.sluice.benchmarks.harness.Launcher;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Publishes at QoS 1 straight to a socket. A client library would take as long as the subscriber
 * that is to be measured, and so hide the differences.
 */
final class SocketPublisher implements AutoCloseable {
  static final String TOPIC = "events";

  /** MQTT 3.1.1, a clean session, no keep-alive, and a name that the broker chooses. */
  private static final byte[] CONNECT = {0x10, 12, 0, 4, 'M', 'Q', 'T', 'T', 4, 2, 0, 0, 0, 0};

  private static final int PUBLISH = 0x32;
  private static final int MORE_LENGTH = 0x80;
  private static final int LARGEST_ID = 0xFFFF;
  private static final int ANSWER_BYTES = 4;
  private static final int MOST_UNANSWERED = 1_000;
  private static final int PATIENCE_MILLIS = 30_000;

  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;
  private int unanswered;
  private int id;

  SocketPublisher(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(PATIENCE_MILLIS);
    in = new BufferedInputStream(socket.getInputStream());
    out = new BufferedOutputStream(socket.getOutputStream());
    out.write(CONNECT);
    unanswered++;
    awaitAnswers();
  }

  /** Takes the broker's port, and how many of the {@link Readings} to publish. */
  public static void main(String[] arguments) throws IOException {
    publishAll(Integer.parseInt(arguments[0]), new Readings(Integer.parseInt(arguments[1])));
  }

  static void publishAll(int port, Readings readings) throws IOException {
    try (SocketPublisher publisher = new SocketPublisher(port)) {
      for (byte[] payload : readings.payloads()) {
        publisher.write(payload);
      }
    }
  }

  /**
   * Has another process publish while this one stands still. Its subscribers then find all messages
   * waiting in the broker, which has nothing to do but deliver them.
   */
  static void publishBacklog(int port, Readings readings) throws IOException, InterruptedException {
    Process publisher =
        new ProcessBuilder(
                "sh",
                "-c",
                "kill -STOP $0; \"$@\"; status=$?; kill -CONT $0; exit $status",
                String.valueOf(ProcessHandle.current().pid()),
                Launcher.java(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                SocketPublisher.class.getName(),
                String.valueOf(port),
                String.valueOf(readings.payloads().size()))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (publisher.waitFor() != 0) {
      throw new IllegalStateException("The publisher failed");
    }
  }

  /** Sends one message at once, and waits for no answer. */
  void publish(byte[] payload) throws IOException {
    write(payload);
    out.flush();
  }

  @Override
  public void close() throws IOException {
    try (socket) {
      awaitAnswers();
    }
  }

  /** Returns once the broker has all that was published. */
  private void awaitAnswers() throws IOException {
    out.flush();
    in.skipNBytes((long) ANSWER_BYTES * unanswered);
    unanswered = 0;
  }

  private void write(byte[] payload) throws IOException {
    if (unanswered == MOST_UNANSWERED) {
      awaitAnswers();
    }
    id = id % LARGEST_ID + 1;
    ByteBuffer header = ByteBuffer.allocate(TOPIC.length() + 4);
    header.putShort((short) TOPIC.length()).put(TOPIC.getBytes(StandardCharsets.UTF_8));
    header.putShort((short) id);
    out.write(PUBLISH);
    int length = header.capacity() + payload.length;
    for (; length >= MORE_LENGTH; length >>= 7) {
      out.write(length | MORE_LENGTH);
    }
    out.write(length);
    out.write(header.array());
    out.write(payload);
    unanswered++;
  }
}
