package io.sluice.connectors;

import static io.sluice.connectors.Fixture.assertFails;
import static io.sluice.connectors.Fixture.assertRefused;
import static io.sluice.connectors.Fixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpSinkTest {
  private static final List<Change> ROWS = List.of(row(1L), row(2L), row(3L));

  @TempDir private Path directory;
  private TestEndpoint endpoint;
  private Fixture fixture;

  @BeforeEach
  void start() throws IOException {
    endpoint = new TestEndpoint();
    fixture = new Fixture(null, directory);
  }

  @AfterEach
  void stop() {
    endpoint.close();
  }

  @Test
  void aConnectionGivesTheStartOfTheUrlAndTheLogin() throws Exception {
    Files.writeString(directory.resolve("token"), "abc\n");
    fixture.createConnection(
        "a", "TYPE=http", "URL=" + endpoint.url() + "/api/", "USERNAME=ann", "PASSWORD=x");
    fixture.createConnection(
        "b", "TYPE=http", "URL=" + endpoint.url() + "/hook", "PASSWORD_FILE=token");
    try (SinkWriter a =
            fixture.writer("n BIGINT", "TYPE=http", "CONF_KEY=a", "DATASOURCE=/rows?v=1");
        SinkWriter b =
            fixture.writer(
                "n BIGINT", "TYPE=http", "CONF_KEY=b", "FORMAT=delimited", "HEADER=true")) {
      a.write(List.of(row(1L)));
      b.write(List.of(row(2L)));
    }
    assertThat(endpoint.texts()).containsExactly("{\"n\":1}", "n\n2");
    assertThat(endpoint.requests)
        .containsExactly(
            "POST /api/rows?v=1 application/json Basic YW5uOng=",
            "POST /hook text/csv; charset=utf-8 Bearer abc");
    assertRefused(
        () -> fixture.sink("TYPE=http", "CONF_KEY=a", "DATASOURCE=" + endpoint.url() + "/apiary"),
        "under the connection's URL");
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 429, 500, 503})
  void aRetryGoesOnWhereItStoppedAndABadRowIsLeftOut(int status) throws Exception {
    endpoint.statuses.addAll(List.of(200, 400, status));
    try (SinkWriter writer = writer()) {
      assertFails(
          ErrorCode.SOURCE_UNAVAILABLE, () -> writer.write(ROWS), "/****** answered " + status);
      assertThat(writer.write(ROWS))
          .singleElement()
          .asString()
          .contains("400 (not this one")
          .hasSizeLessThan(300);
      assertThat(writer.write(ROWS.subList(0, 1))).isEmpty();
    }
    assertThat(endpoint.texts()).containsExactly("{\"n\":1}", "{\"n\":3}", "{\"n\":1}");
  }

  @ParameterizedTest
  @ValueSource(ints = {302, 307, 401, 404})
  void anAnswerThatNoRowWouldEscapeLosesNone(int status) {
    endpoint.statuses.add(status);
    try (SinkWriter writer = writer()) {
      assertFails(
          ErrorCode.INVALID_DEFINITION,
          () -> writer.write(ROWS),
          "answered " + status,
          "DATASOURCE");
    }
    assertThat(endpoint.requests).hasSize(1);
  }

  @Test
  void aSilentOrStoppedServerIsUnavailable() {
    endpoint.statuses.add(0);
    try (SinkWriter writer =
        fixture.writer("n BIGINT", "TYPE=http", "DATASOURCE=" + endpoint.url(), "TIMEOUT=100ms")) {
      assertFails(ErrorCode.SOURCE_UNAVAILABLE, () -> writer.write(ROWS), "TIMEOUT");
    }
    try (SinkWriter writer = writer()) {
      endpoint.close();
      assertFails(ErrorCode.SOURCE_UNAVAILABLE, () -> writer.write(ROWS), "refused");
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> writer.write(ROWS)).isInstanceOf(InterruptedException.class);
    }
  }

  private SinkWriter writer() {
    return fixture.writer("n BIGINT", "TYPE=http", "DATASOURCE=" + endpoint.url() + "/in?key=hush");
  }
}
