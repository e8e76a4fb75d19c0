package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.sluice.driver.protocol.Protocol;
import io.sluice.engine.settings.Setting;
import io.sluice.gateway.client.Database.Mode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpPushTest {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private Database db;

  @BeforeEach
  void start() throws SQLException {
    db =
        new Database(
            Mode.REMOTE,
            Map.of(Setting.MAX_MESSAGE_SIZE, "1KiB", Setting.MAX_REQUEST_SIZE, "64KiB"));
    db.run("CREATE STREAM p (id BIGINT) WITH (TYPE='httppush', DATASOURCE='/api/größe')");
  }

  @AfterEach
  void stop() throws Exception {
    db.close();
  }

  @Test
  void aBodyReachesEveryRunningQuery() throws Exception {
    assertThat(post("{\"id\": 0}")).startsWith("404 No running query");
    ResultSet first = db.query("SELECT STREAM id FROM p LIMIT 3");
    ResultSet second = db.query("SELECT STREAM id FROM p LIMIT 3");
    assertThat(post("{\"id\": 1}")).isEqualTo("200 ok");
    assertThat(post("[{\"id\": 2}, {\"id\": 3}]")).isEqualTo("200 ok");
    assertThat(Database.longs(first)).containsExactly(1L, 2L, 3L);
    assertThat(Database.longs(second)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void whatIsRefusedSaysWhyAndCostsNoOtherMessage() throws Exception {
    ResultSet rows = db.query("SELECT STREAM id FROM p LIMIT 1");
    assertThat(post("{\"id\": 1}", "Origin", "http://page.example")).startsWith("403");
    assertThat(post("{\"id\": 2}", "Content-Encoding", "br")).startsWith("415");
    assertThat(post("{\"id\": 2}", "Content-Encoding", "gzip")).startsWith("400").contains("gzip");
    assertThat(post(" ".repeat(2 << 10))).startsWith("413").contains("--max-message-size");
    assertThat(post(" ".repeat(65 << 10))).startsWith("413").contains("--max-request-size");
    assertThat(post("{\"id\": 5}")).isEqualTo("200 ok");
    assertThat(Database.longs(rows)).containsExactly(5L);
    assertThat((Throwable) rows.getWarnings()).hasMessageContaining("--max-message-size");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", Protocol.CALL_PATH, "health/", "/api/../health", "/a%20b"})
  void aPathThatCouldNotBeReachedIsRefused(String path) {
    assertFails(
            "42P17",
            () -> db.run("CREATE STREAM q () WITH (TYPE='httppush', DATASOURCE='" + path + "')"))
        .hasMessageContaining("DATASOURCE");
  }

  @Test
  void aCompressedBodyIsUnpackedOnceAndWithinTheLimit() throws Exception {
    db.run(
        "CREATE STREAM z (id BIGINT) WITH (TYPE='httppush', DATASOURCE='/api/größe',"
            + " DECOMPRESSION='gzip')");
    ResultSet plain = db.query("SELECT STREAM id FROM p LIMIT 2");
    ResultSet unpacking = db.query("SELECT STREAM id FROM z LIMIT 3");
    assertThat(post(gzip(" ".repeat(100_000)), "Content-Encoding", "gzip")).startsWith("413");
    assertThat(post(gzip("{\"id\": 1}"), "Content-Encoding", "GZIP")).isEqualTo("200 ok");
    assertThat(post(gzip("{\"id\": 2}"))).isEqualTo("200 ok");
    assertThat(
            post(
                Zstd.compress("{\"id\": 3}".getBytes(StandardCharsets.UTF_8)),
                "Content-Encoding",
                "zstd"))
        .isEqualTo("200 ok");
    assertThat(Database.longs(plain)).containsExactly(1L, 3L);
    assertThat(Database.longs(unpacking)).containsExactly(1L, 2L, 3L);
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream output = new GZIPOutputStream(packed)) {
      output.write(text.getBytes(StandardCharsets.UTF_8));
    }
    return packed.toByteArray();
  }

  private String post(String body, String... header) throws Exception {
    return post(body.getBytes(StandardCharsets.UTF_8), header);
  }

  private String post(byte[] body, String... header) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
                URI.create(
                    "http://127.0.0.1:" + db.gateway().port() + "/api/gr%C3%B6%C3%9Fe/?site=1"))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    if (header.length > 0) {
      request.headers(header);
    }
    HttpResponse<String> response =
        client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body().strip();
  }
}
