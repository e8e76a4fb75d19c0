package io.sluice.gateway.metrics;

import static io.sluice.gateway.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Gateway;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

class MetricsTest {
  @Test
  void whatLastsHasItsOwnSeriesAndClientsAreSummed() throws Exception {
    try (Engine engine = LocalEngine.start(Settings.DEFAULTS);
        Gateway gateway = Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", 0);
        Connection connection = DriverManager.getConnection(gateway.jdbcUrl());
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE STREAM \"é\\\" (ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')");
      statement.execute("CREATE MATERIALIZED VIEW v AS SELECT STREAM count(*) AS n FROM \"é\\\"");
      for (int i = 0; i < 3; i++) {
        connection.createStatement().execute("SELECT STREAM * FROM \"é\\\"");
      }
      statement.execute("INSERT INTO \"é\\\" VALUES (1000), (2500)");

      await()
          .untilAsserted(
              () ->
                  assertThat(scrape(gateway))
                      .contains(
                          "sluice_connections 1.0",
                          "sluice_stream_events_total{stream=\"é\\\\\"} 2.0",
                          "sluice_stream_cti_seconds{stream=\"é\\\\\"} 2.5",
                          "sluice_query_rows_in_total{kind=\"view\",query=\"v\"} 2.0",
                          "sluice_query_state{kind=\"view\",query=\"v\",state=\"running\"} 1.0",
                          "sluice_client_queries{kind=\"continuous\"} 3.0",
                          "# TYPE jvm_memory_used_bytes gauge")
                      .noneMatch(line -> line.matches("sluice_query.*continuous.*")));

      statement.execute("DROP STREAM \"é\\\" CASCADE");
      assertThat(scrape(gateway)).noneMatch(line -> line.matches(".*(é|query=).*"));
    }
  }

  private static List<String> scrape(Gateway gateway) throws IOException {
    try (InputStream body =
        URI.create("http://127.0.0.1:" + gateway.port() + "/metrics").toURL().openStream()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
  }
}
