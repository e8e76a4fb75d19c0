package io.sluice.tck.outside;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/** The network between a gateway and an MQTT broker on loopback, which a test can break. */
final class BrokerRelay implements AutoCloseable {
  /** What becomes of a new connection. */
  enum Mode {
    PASS,
    DOWN,
    LOSE_WELCOME,
    REFUSE_VERSION_5,
    HANG_UP_ON_VERSION_5
  }

  /** Of a short login, up to its version. */
  private static final int LOGIN_BYTES = 9;

  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
  private final int brokerPort;
  private volatile Mode mode = Mode.PASS;
  private volatile boolean deaf;
  private volatile boolean mute;
  private volatile int slowBytes;

  BrokerRelay(int brokerPort) throws IOException {
    this.brokerPort = brokerPort;
    var unused = threads.submit(this::accept);
  }

  String url() {
    return "tcp://127.0.0.1:" + server.getLocalPort();
  }

  void set(Mode newMode) {
    mode = newMode;
  }

  /** Loses what clients send, such as acknowledgements, until the next cut. */
  void deafen() {
    deaf = true;
  }

  /** Loses what the broker sends, until the next cut. */
  void mute() {
    mute = true;
  }

  /**
   * Passes on slowly what each new client sends first, so that much happens between its packets.
   */
  void trickle() {
    slowBytes = 80;
  }

  void cut() throws IOException {
    List<Socket> open = List.copyOf(sockets);
    sockets.removeAll(open);
    deaf = false;
    mute = false;
    for (Socket socket : open) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    cut();
    threads.shutdown();
  }

  private Void accept() throws IOException {
    while (true) {
      Socket client = server.accept();
      sockets.add(client);
      var unused = threads.submit(() -> serve(client));
    }
  }

  private Void serve(Socket client) throws IOException, InterruptedException {
    try (client) {
      InputStream in = client.getInputStream();
      byte[] login = in.readNBytes(LOGIN_BYTES);
      Mode now = mode;
      if (now == Mode.DOWN
          || (now != Mode.PASS && now != Mode.LOSE_WELCOME && login[LOGIN_BYTES - 1] == 5)) {
        in.skipNBytes(login[1] + 2 - LOGIN_BYTES);
        if (now == Mode.REFUSE_VERSION_5) {
          client.getOutputStream().write(new byte[] {0x20, 2, 0, 1});
        }
        return null;
      }
      try (Socket broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort)) {
        client.setTcpNoDelay(true);
        broker.setTcpNoDelay(true);
        broker.getOutputStream().write(login);
        if (now == Mode.LOSE_WELCOME) {
          broker.getOutputStream().write(in.readNBytes(login[1] + 2 - LOGIN_BYTES));
          broker.getInputStream().skipNBytes(1);
          return null;
        }
        var unused = threads.submit(() -> pass(broker, client, () -> mute));
        for (int left = slowBytes; left > 0; left--) {
          broker.getOutputStream().write(in.readNBytes(1));
          Thread.sleep(3);
        }
        pass(client, broker, () -> deaf);
      }
    }
    return null;
  }

  private static Void pass(Socket from, Socket to, BooleanSupplier loses) throws IOException {
    try (to) {
      InputStream in = from.getInputStream();
      byte[] bytes = new byte[8192];
      for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
        to.getOutputStream().write(bytes, 0, loses.getAsBoolean() ? 0 : count);
      }
    }
    return null;
  }
}
