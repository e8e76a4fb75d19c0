package io.sluice.benchmarks.remote;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A broker on a free port of loopback, set up so that it holds no subscriber back. */
final class Mosquitto implements AutoCloseable {
  private static final long PAUSE_MILLIS = 20;

  private final int port;
  private final Process process;

  Mosquitto() throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Path configuration = Files.createTempFile("mosquitto", ".conf");
    try {
      Files.write(
          configuration,
          List.of(
              "listener " + port + " " + Server.LOOPBACK,
              "allow_anonymous true",
              "max_inflight_messages 1000",
              "max_queued_messages 0",
              "set_tcp_nodelay true",
              "log_type error"));
      process = start(configuration);
      Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
      awaitListening();
    } finally {
      Files.delete(configuration);
    }
  }

  int port() {
    return port;
  }

  String url() {
    return "tcp://" + Server.LOOPBACK + ":" + port;
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  private static Process start(Path configuration) throws IOException {
    try {
      return new ProcessBuilder("mosquitto", "-c", configuration.toString())
          .redirectError(ProcessBuilder.Redirect.INHERIT)
          .start();
    } catch (IOException e) {
      throw new IOException("This needs Mosquitto; install it, and put it on the PATH", e);
    }
  }

  private void awaitListening() throws IOException, InterruptedException {
    while (process.isAlive()) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return;
      } catch (ConnectException notYet) {
        Thread.sleep(PAUSE_MILLIS);
      }
    }
    throw new IOException("Mosquitto ended with status " + process.exitValue());
  }
}
