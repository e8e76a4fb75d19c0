package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP server on loopback that keeps each request, and answers as it is told. */
final class WebhookServer implements AutoCloseable {
  record Request(String method, String target, Headers headers, String body, long nanos) {}

  /** Gives the status. It may wait, and may set headers of the answer. */
  @FunctionalInterface
  interface Answers {
    int to(Request request, Headers answer) throws InterruptedException;
  }

  final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  volatile Answers answers = (request, answer) -> 204;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  WebhookServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 500);
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Waits until the requests so far have these bodies. */
  void awaitBodies(String... expected) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(
            () -> assertThat(requests).extracting(Request::body).containsExactly(expected));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          new Request(
              exchange.getRequestMethod(),
              exchange.getRequestURI().toString(),
              exchange.getRequestHeaders(),
              new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8),
              System.nanoTime());
      Answers now = answers;
      requests.add(request);
      exchange.sendResponseHeaders(now.to(request, exchange.getResponseHeaders()), -1);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
