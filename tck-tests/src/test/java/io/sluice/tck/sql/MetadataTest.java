package io.sluice.tck.sql;

import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.tck.sql.ProbeSource.Probe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetadataTest {
  private static final String COLUMNS =
      "meta(retained), UNIX_MILLIS(meta(timestamp)), meta(headers)['trace-id'], meta(headers).site"
          + " FROM s";
  private static final String[] ROWS = {"true|5000|abc|north", "false|null|null|null"};

  @TempDir Path directory;

  @Test
  void typedAndKeyedValuesAreReadLiveAndFromHistory() throws Exception {
    Path data = directory.resolve("data");
    try (Probe probe = Probe.start(directory, data, "RETAIN='1d'", Map.of())) {
      ResultSet live = probe.database().query("SELECT STREAM " + COLUMNS);
      byte[] payload = "{\"v\":1}".getBytes(StandardCharsets.UTF_8);
      SourceListener source = probe.listeners().get(0);
      source.onMessage(
          new Message(payload, List.of(true, 5000L, Map.of("trace-id", "abc", "site", "north"))));
      source.onMessage(new Message(payload, Arrays.asList(false, null, null)));
      assertThat(take(live, 2)).containsExactly(ROWS);
      assertThat(probe.database().rows("SELECT " + COLUMNS)).containsExactly(ROWS);
    }
    // Stopping has written the events to a segment.
    try (Database database = new Database(data, Map.of("configDir", directory))) {
      assertThat(database.rows("SELECT " + COLUMNS)).containsExactly(ROWS);
      assertThat(database.rows("SELECT v FROM s WHERE meta(headers).site = 'north'"))
          .containsExactly("1");
    }
  }
}
