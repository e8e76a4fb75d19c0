package io.sluice.gateway.client;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands between a client and a gateway on loopback, and loses replies or everything. */
final class LossyProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicInteger replies = new AtomicInteger();
  private final AtomicInteger dropped = new AtomicInteger();
  private final AtomicInteger socketReplies = new AtomicInteger();
  private final AtomicInteger upgrades = new AtomicInteger();
  private final int gatewayPort;
  private volatile boolean httpOnly;
  private volatile boolean losesSocketReplies;
  private volatile boolean lossy;
  private volatile boolean severed;
  private volatile boolean silent;

  LossyProxy(int gatewayPort) throws IOException {
    this.gatewayPort = gatewayPort;
    threads.execute(this::accept);
  }

  String jdbcUrl() {
    return "jdbc:sluice://127.0.0.1:" + listener.getLocalPort();
  }

  /**
   * From now on, closes the connection in place of every other reply, once the gateway has acted.
   */
  void dropEveryOtherReply() {
    lossy = true;
  }

  /** From now on, closes an upgraded socket in place of every tenth reply on one. */
  void dropSomeSocketReplies() {
    losesSocketReplies = true;
  }

  /** From now on, spoils the header that asks for an upgrade. */
  void passOnlyHttp() {
    httpOnly = true;
  }

  int upgradesAskedFor() {
    return upgrades.get();
  }

  int socketReplies() {
    return socketReplies.get();
  }

  int dropped() {
    return dropped.get();
  }

  /** Lets nothing through, as if the client had been killed. */
  void sever() throws IOException {
    severed = true;
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  /** Keeps every connection open and passes nothing on, as if the gateway had frozen. */
  void silence() {
    silent = true;
  }

  void restore() {
    severed = false;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    sever();
    threads.shutdown();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket gateway = new Socket(InetAddress.getLoopbackAddress(), gatewayPort);
        sockets.addAll(List.of(client, gateway));
        threads.execute(() -> relay(client, gateway));
        threads.execute(() -> relay(gateway, client));
      }
    } catch (IOException | RejectedExecutionException closed) {
      // The test is over.
    }
  }

  private void relay(Socket from, Socket to) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream input = from.getInputStream();
      byte[] buffer = new byte[8192];
      boolean upgraded = false;
      for (int length = input.read(buffer); length > 0 && !severed; length = input.read(buffer)) {
        String text = new String(buffer, 0, length, StandardCharsets.ISO_8859_1);
        if (upgraded
            ? socketReplies.incrementAndGet() % 10 == 0 && losesSocketReplies
            : lossy && text.startsWith("HTTP/") && replies.incrementAndGet() % 2 == 1) {
          dropped.incrementAndGet();
          return;
        }
        upgraded |= text.startsWith("HTTP/1.1 101");
        if (text.contains("Upgrade: ") && text.startsWith("GET ")) {
          upgrades.incrementAndGet();
          if (httpOnly) {
            buffer[text.indexOf("Upgrade: ")] = 'X';
          }
        }
        if (!silent) {
          to.getOutputStream().write(buffer, 0, length);
        }
      }
    } catch (IOException closed) {
      // The other direction has closed both sockets.
    }
  }
}
