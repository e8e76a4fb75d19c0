package io.sluice.tck.outside;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;

/** The part of a schema registry's REST API that clients need, on loopback. */
public final class MockRegistry implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Method and path of each request. */
  public final List<String> requests = new CopyOnWriteArrayList<>();

  /** Unless 0, the status of every answer, as from a proxy. */
  public volatile int failure;

  /** What the header Authorization must be, if anything. */
  public volatile String authorization;

  /** Whether it takes every new schema for incompatible. */
  public volatile boolean refusing;

  /** Requests get no answer until this is opened. */
  public volatile CountDownLatch gate = new CountDownLatch(0);

  private final List<ObjectNode> entries = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int port = Ports.free();
  private final SSLContext tls;
  private HttpServer server;

  /** With null it speaks plain HTTP. */
  public MockRegistry(SSLContext tls) throws IOException {
    this.tls = tls;
    start();
  }

  public String url() {
    return (tls == null ? "http" : "https") + "://127.0.0.1:" + port;
  }

  /** Gives the schema's id. It uses the first version of each referenced subject, by that name. */
  public int add(String subject, String type, String schema, String... references) {
    ObjectNode entry = JSON.createObjectNode().put("schema", schema);
    if (!type.equals("AVRO")) {
      entry.put("schemaType", type);
    }
    for (String name : references) {
      entry
          .withArray("references")
          .addObject()
          .put("name", name)
          .put("subject", name)
          .put("version", 1);
    }
    return add(subject, entry);
  }

  public JsonNode entry(int id) {
    return entries.get(id - 1);
  }

  /** The header of a payload of this schema, and then the bytes. */
  public static byte[] framed(int id, byte[] body) {
    return ByteBuffer.allocate(5 + body.length).put((byte) 0).putInt(id).put(body).array();
  }

  public void start() throws IOException {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    if (tls == null) {
      server = HttpServer.create(address, 0);
    } else {
      HttpsServer secure = HttpsServer.create(address, 0);
      secure.setHttpsConfigurator(new HttpsConfigurator(tls));
      server = secure;
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  public void stop() {
    server.stop(0);
  }

  @Override
  public void close() {
    stop();
    threads.shutdownNow();
  }

  private synchronized int add(String subject, ObjectNode entry) {
    entry
        .put("version", versions(subject).size() + 1)
        .put("subject", subject)
        .put("id", entries.size() + 1);
    entries.add(entry);
    return entries.size();
  }

  private List<ObjectNode> versions(String subject) {
    return entries.stream().filter(entry -> entry.get("subject").asText().equals(subject)).toList();
  }

  private void serve(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getRawPath();
    requests.add(exchange.getRequestMethod() + " " + path);
    try (exchange) {
      gate.await();
      String given = exchange.getRequestHeaders().getFirst("Authorization");
      JsonNode answer =
          authorization != null && !authorization.equals(given)
              ? error(40101, "Unauthorized: " + given)
              : answer(path.substring(1).split("/"), exchange);
      int code = answer.path("error_code").asInt(200);
      byte[] body =
          failure == 0
              ? JSON.writeValueAsBytes(answer)
              : "<html/>".getBytes(StandardCharsets.UTF_8);
      exchange.sendResponseHeaders(
          failure != 0 ? failure : code > 999 ? code / 100 : code, body.length);
      exchange.getResponseBody().write(body);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private JsonNode answer(String[] path, HttpExchange exchange) throws IOException {
    if (path[0].equals("schemas")) {
      int id = Integer.parseInt(path[2]);
      return id <= entries.size() ? entry(id) : error(40403, "Schema " + id + " not found");
    }
    String subject = URLDecoder.decode(path[1], StandardCharsets.UTF_8);
    if (exchange.getRequestMethod().equals("GET")) {
      return versions(subject).get(Integer.parseInt(path[3]) - 1);
    }
    ObjectNode sent = (ObjectNode) JSON.readTree(exchange.getRequestBody());
    if (path.length == 2) {
      return versions(subject).stream()
          .filter(entry -> entry.get("schema").equals(sent.get("schema")))
          .findFirst()
          .orElseGet(() -> error(versions(subject).isEmpty() ? 40401 : 40403, "Not found"));
    }
    return refusing
        ? error(409, "Schema being registered is incompatible with an earlier schema")
        : JSON.createObjectNode().put("id", add(subject, sent));
  }

  private static ObjectNode error(int code, String message) {
    return JSON.createObjectNode().put("error_code", code).put("message", message);
  }
}
