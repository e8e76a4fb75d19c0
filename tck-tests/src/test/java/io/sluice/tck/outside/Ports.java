package io.sluice.tck.outside;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** For servers that must come back on the same port. */
public final class Ports {
  private Ports() {}

  /** Below the range from which the system picks, so no connection takes it during a restart. */
  public static int free() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
      try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return port;
      } catch (BindException taken) {
        // Another is tried.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
