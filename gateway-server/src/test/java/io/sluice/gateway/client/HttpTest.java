package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.client.Database.Mode;
import io.sluice.gateway.http.Gateway;
import java.net.BindException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "GET /health  | 127.0.0.1        |                       |          | 200 | ok",
        "GET /health  | localhost:1      | http://localhost:1    |          | 200 | ok",
        "GET /health  | rebound.example  |                       |          | 403 |"
            + " rebound.example",
        "POST /       | 127.0.0.1.example|                       | {}       | 403 | loopback",
        "POST /       | 127.0.0.1        | http://page.example   | {}       | 403 | origin",
        "POST /frames | localhost:1      | http://localhost:2    | x        | 403 | origin",
        "POST /frames | localhost        | null                  | x        | 403 | origin",
        "GET /        | rebound.example  |                       |          | 403 | loopback",
        "PUT /        | localhost        |                       |          | 405 | GET, POST",
        "GET /frames  | localhost        |                       |          | 405 | POST",
        "POST /console| localhost        | http://page.example   | {}       | 403 | origin",
        "GET /nothing | localhost        |                       |          | 404 | nothing",
        "POST /frames | localhost        |                       | x        | 400 | version",
        "POST /       | localhost        |                       | not json | 500 | cannot read",
        "POST /       | localhost        |                       | {\"request\":\"fetch\"} | 500 |"
            + " 08006"
      })
  void answersOrRefuses(
      String request, String host, String origin, String body, int status, String words)
      throws Exception {
    String content = body == null ? "" : body;
    try (Database db = new Database(Mode.REMOTE);
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), db.gateway().port())) {
      String text =
          "%s HTTP/1.1\r\nHost: %s\r\n%sConnection: close\r\nContent-Length: %d\r\n\r\n%s"
              .formatted(
                  request,
                  host,
                  origin == null ? "" : "Origin: " + origin + "\r\n",
                  content.length(),
                  content);
      socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
          .startsWith("HTTP/1.1 " + status)
          .contains(words)
          .doesNotContain("\tat ");
    }
  }

  @Test
  void aRequestOverTheLimitIsRefusedByName() throws Exception {
    try (Database db = new Database(Mode.REMOTE, Map.of(Setting.MAX_REQUEST_SIZE, "4KiB"))) {
      assertFails("54000", () -> db.run("SHOW STREAMS" + " ".repeat(4 << 20)))
          .hasMessageContaining("4KiB (--max-request-size)");
      assertThat(db.query("SHOW STREAMS").next()).isTrue();
    }
  }

  @Test
  void aPortThatIsTakenIsNamed() throws Exception {
    try (Database db = new Database(Mode.REMOTE);
        Engine engine = LocalEngine.start(Settings.DEFAULTS)) {
      int port = db.gateway().port();
      assertThatThrownBy(() -> Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", port))
          .isInstanceOf(SluiceException.class)
          .hasMessageContaining("port " + port)
          .hasCauseInstanceOf(BindException.class);
    }
  }
}
