package io.sluice.benchmarks.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The server's jar in a process of its own, on a free port. */
public final class ServerProcess implements AutoCloseable {
  private static final String READY = "Sluice is ready: ";

  private final Process process;
  private final String url;
  private final double secondsUntilReady;

  /** Returns once the server says that it is ready. */
  public ServerProcess(List<String> jvmOptions, List<String> flags) throws IOException {
    Path jar = ClassPath.target().resolve("../../gateway-server/target/sluice-server.jar");
    List<String> command = new ArrayList<>(List.of(Launcher.java()));
    command.addAll(jvmOptions);
    Collections.addAll(command, "-jar", jar.toString(), "server", "--port", "0");
    command.addAll(flags);
    long start = System.nanoTime();
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    url = awaitUrl(process.inputReader(StandardCharsets.UTF_8));
    secondsUntilReady = (System.nanoTime() - start) / 1e9;
  }

  private static String awaitUrl(BufferedReader output) throws IOException {
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(READY)) {
        return line.substring(READY.length());
      }
    }
    throw new IllegalStateException("The gateway ended before it was ready");
  }

  public String url() {
    return url;
  }

  public double secondsUntilReady() {
    return secondsUntilReady;
  }

  /** As {@code kill -9}. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
