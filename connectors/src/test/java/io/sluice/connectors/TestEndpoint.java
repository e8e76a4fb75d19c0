package io.sluice.connectors;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** An HTTP server on loopback that keeps the bodies which it accepts. */
final class TestEndpoint implements AutoCloseable {
  final List<byte[]> accepted = Collections.synchronizedList(new ArrayList<>());
  final List<String> requests = Collections.synchronizedList(new ArrayList<>());

  /** The statuses of the next answers; after them, 200. For 0 there is no answer. */
  final Queue<Integer> statuses = new ConcurrentLinkedQueue<>();

  private final HttpServer server;

  TestEndpoint() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  List<String> texts() {
    return accepted.stream().map(body -> new String(body, StandardCharsets.UTF_8)).toList();
  }

  private void answer(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    int status = Objects.requireNonNullElse(statuses.poll(), 200);
    requests.add(
        String.join(
            " ",
            exchange.getRequestMethod(),
            exchange.getRequestURI().toString(),
            exchange.getRequestHeaders().getFirst("Content-Type"),
            exchange.getRequestHeaders().getFirst("Authorization")));
    if (status == 200) {
      accepted.add(body);
      exchange.sendResponseHeaders(status, -1);
      exchange.close();
    } else if (status != 0) {
      exchange.getResponseHeaders().add("Location", url() + "/moved");
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(Fixture.bytes("not\nthis " + "one ".repeat(1000)));
      exchange.close();
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
