package io.sluice.tck.outside;

import io.sluice.tck.process.Child;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** The server jar on a data directory, which can be killed and started again. */
public final class GatewayProcess implements AutoCloseable {
  private final Path directory;
  private final String options;
  private final int port = Ports.free();
  private Child process;

  public GatewayProcess(Path directory, String options) {
    this.directory = directory;
    this.options = options;
  }

  /** Returns once it is ready. */
  public Connection start() throws IOException, SQLException {
    launch();
    return DriverManager.getConnection(process.awaitJdbcUrl() + "?retryTimeout=200ms");
  }

  /** Returns at once. */
  public void launch() throws IOException {
    close();
    process =
        Child.sluice(
            directory,
            ("server --data-dir data --files-dir . --port " + port + " " + options).strip());
  }

  public Child process() {
    return process;
  }

  /** Gives the status of the answer. */
  public int post(String path, String body) throws IOException, InterruptedException {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  /** As with {@code kill -9}. */
  @Override
  public void close() throws IOException {
    if (process != null) {
      process.close();
      process = null;
    }
  }
}
