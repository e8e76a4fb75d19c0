package io.sluice.gateway.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A request that a proxy could read in another way than the gateway is refused, with all after it.
 */
@Execution(ExecutionMode.SAME_THREAD)
class AmbiguousRequestsTest {
  private static final String CHUNKED =
      "POST /in HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n";
  private static final String LAST =
      "GET /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
  private static final Pattern STATUS = Pattern.compile("HTTP/1\\.1 (\\d{3})");

  private static Database db;

  @BeforeAll
  static void start() throws SQLException {
    db = new Database(Database.Mode.REMOTE);
    db.run("CREATE STREAM p (v BIGINT) WITH (TYPE='httppush', DATASOURCE='/in')");
  }

  @AfterAll
  static void stop() throws Exception {
    db.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        // CVE-2026-2332: a quoted extension that does not end on its line
        "7;a=\"b\r\n{\"v\":1}\r\n0\r\n\r\n",
        "7;a=\"b\\\"\r\n{\"v\":1}\r\n0\r\n\r\n",
        "7\r\n{\"v\":1}\r\n0;a=\"b\r\n\r\n",
        // CVE-2026-19203: a lone LF
        "7\n{\"v\":1}\r\n0\r\n\r\n",
        "7;a\n{\"v\":1}\r\n0\r\n\r\n",
        "7\r\n{\"v\":1}\n0\r\n\r\n",
        "7\r\n{\"v\":1}\r\n0\n\r\n",
        "7\r\n{\"v\":1}\r\n0\r\n\n",
        "7\r\n{\"v\":1}\r\n0\r\nA: b\n\r\n",
        // Other framing that Jetty lets pass
        "7\r\n{\"v\":1}0\r\n\r\n",
        "7\r\n{\"v\":1}\r\n\r\n0\r\n\r\n",
        "\r\n7\r\n{\"v\":1}\r\n0\r\n\r\n",
        "7 1\r\n{\"v\":1}\r\n0\r\n\r\n",
        "7\r\n{\"v\":1}\r\n0x5\r\n\r\n",
        "7;\r\n{\"v\":1}\r\n0\r\n\r\n"
      })
  void aMalformedChunkedBody(String body) throws Exception {
    try (ResultSet rows = db.query("SELECT STREAM v FROM p LIMIT 1")) {
      String answer = exchange(CHUNKED + body + LAST);
      assertThat(statuses(answer)).containsExactly("400");
      assertThat(answer).contains("The chunked body is malformed");
      // A route that reads no body must not let the next request in either.
      assertThat(statuses(exchange(CHUNKED.replace("POST /in", "GET /health") + body + LAST)))
          .hasSize(1);
      exchange(CHUNKED + "7\r\n{\"v\":2}\r\n0\r\n\r\n" + LAST);
      assertThat(Database.longs(rows)).containsExactly(2L);
    }
  }

  @Test
  void aChunkExtensionWithoutEnd() throws Exception {
    assertThat(exchange(CHUNKED + "7;" + "a".repeat(8_191)))
        .startsWith("HTTP/1.1 400")
        .contains("longer than 8192 bytes");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 7, Integer.MAX_VALUE})
  void honestChunkedBodiesShareAConnection(int bytesAtOnce) throws Exception {
    try (ResultSet rows = db.query("SELECT STREAM v FROM p LIMIT 3")) {
      String requests =
          CHUNKED
              + "3\r\n{\"v\r\n0004\r\n\":1}\r\n0\r\n\r\n"
              + CHUNKED
              + "A;a;b = c ; d=\"e;\\\"\"\r\n{\"v\":\n\r\n2}\r\n0;last\r\nChecksum: 1\r\nB:\r\n\r\n"
              + "POST /in HTTP/1.1\r\nHost: localhost\r\nContent-Length: 7\r\n\r\n{\"v\":3}";
      assertThat(statuses(exchange(requests + LAST, bytesAtOnce)))
          .containsExactly("200", "200", "200", "200");
      assertThat(Database.longs(rows)).containsExactly(1L, 2L, 3L);
    }
  }

  @Test
  void aLargeBodyOfUnknownLength() throws Exception {
    byte[] body = ("{\"v\":" + " ".repeat(3 << 20) + "5}").getBytes(ISO_8859_1);
    try (ResultSet rows = db.query("SELECT STREAM v FROM p LIMIT 1")) {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(db.gateway().consoleUrl() + "in"))
              .POST(HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))
              .build();
      assertThat(
              HttpClient.newHttpClient()
                  .send(request, HttpResponse.BodyHandlers.discarding())
                  .statusCode())
          .isEqualTo(200);
      assertThat(Database.longs(rows)).containsExactly(5L);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        // CVE-2025-11143 and CVE-2024-6763: targets that parsers read differently
        "GET http>://localhost/health HTTP/1.1\r\nHost: localhost",
        "GET ftp://localhost/health HTTP/1.1\r\nHost: localhost",
        "GET http://a@localhost/health HTTP/1.1\r\nHost: localhost",
        "GET http://[a@]localhost/health HTTP/1.1\r\nHost: localhost",
        "GET http://localhost#@other.example/health HTTP/1.1\r\nHost: localhost",
        "GET /health#/x HTTP/1.1\r\nHost: localhost",
        "GET /health/../metrics HTTP/1.1\r\nHost: localhost",
        "GET /health/%2e%2E/metrics HTTP/1.1\r\nHost: localhost",
        "GET /metrics;x HTTP/1.1\r\nHost: localhost",
        "GET /console%2Fmain.js HTTP/1.1\r\nHost: localhost",
        // CVE-2026-6790: two hosts
        "GET http://localhost/health HTTP/1.1\r\nHost: other.example",
        "GET /health HTTP/1.1\r\nHost: localhost\r\nHost: other.example",
        // Two lengths
        "POST /in HTTP/1.0\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked",
        "POST /in HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: gzip, chunked",
        "POST /in HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\nContent-Length: 5"
      })
  void anAmbiguousHead(String head) throws Exception {
    String body = head.startsWith("POST") ? "0\r\n\r\n" : "";
    assertThat(statuses(exchange(head + "\r\n\r\n" + body + LAST))).containsExactly("400");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/health?a=/../;b", "http://LOCALHOST:1/health", "http://localhost:1"})
  void aPlainTarget(String target) throws Exception {
    assertThat(
            statuses(exchange("GET " + target + " HTTP/1.1\r\nHost: localhost:1\r\n\r\n" + LAST)))
        .containsExactly("200", "200");
  }

  private static String exchange(String requests) throws IOException {
    return exchange(requests, Integer.MAX_VALUE);
  }

  /** All that the gateway answers until it closes the connection. */
  private static String exchange(String requests, int bytesAtOnce) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), db.gateway().port())) {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(20_000);
      byte[] bytes = requests.getBytes(ISO_8859_1);
      for (int sent = 0; sent < bytes.length; ) {
        int count = Math.min(bytesAtOnce, bytes.length - sent);
        socket.getOutputStream().write(bytes, sent, count);
        sent += count;
        // So that the gateway reads the pieces apart.
        LockSupport.parkNanos(200_000);
      }
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  private static List<String> statuses(String answers) {
    return STATUS.matcher(answers).results().map(status -> status.group(1)).toList();
  }
}
