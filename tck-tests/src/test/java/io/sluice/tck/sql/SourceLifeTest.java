package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.sql.ProbeSource.Probe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When sources are opened, shared, slowed and released. */
class SourceLifeTest {
  private static final String QUERY = "SELECT STREAM v FROM s";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 3"})
  void sharedDecidesHowManyInstancesAreOpen(boolean shared, int instances) throws Exception {
    try (Probe probe = Probe.start(directory, "SHARED=" + shared, Map.of())) {
      Database database = probe.database();
      List<ResultSet> results =
          List.of(database.query(QUERY), database.query(QUERY), database.query(QUERY));
      assertThat(probe.instances()).isEqualTo(instances);

      probe.send("{\"v\":1}", "{\"v\":2}");
      for (ResultSet result : results) {
        assertThat(take(result, 2)).containsExactly("1", "2");
      }

      results.get(0).close();
      results.get(1).close();
      await().until(() -> probe.instances() == 1);
      probe.send("{\"v\":3}");
      assertThat(take(results.get(2), 1)).containsExactly("3");

      results.get(2).close();
      await().until(() -> probe.instances() == 0);
      assertThat(database.rows("SHOW QUERIES")).isEmpty();
    }
  }

  @Test
  void nothingButAQueryOpensASource() throws Exception {
    try (Probe probe = Probe.start(directory, "SHARED=TRUE", Map.of())) {
      probe.database().run("CREATE STREAM d AS " + QUERY, "DESCRIBE s", "EXPLAIN " + QUERY);
      probe.database().connection().prepareStatement(QUERY).getMetaData();
      assertThat(probe.instances()).isZero();

      probe.database().query("SELECT STREAM v FROM d");
      assertThat(probe.instances()).isOne();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "true, limit",
    "false, limit",
    "true, cancel",
    "false, drop",
    "true, drop",
    "false, disconnect"
  })
  void everyWayOfEndingAQueryReleasesItsSource(boolean shared, String ending) throws Exception {
    try (Probe probe = Probe.start(directory, "SHARED=" + shared, Map.of())) {
      ResultSet result = probe.database().query(QUERY + " LIMIT 1");
      assertThat(probe.instances()).isOne();

      switch (ending) {
        case "limit" -> probe.send("{\"v\":1}");
        case "cancel" -> result.getStatement().cancel();
        case "drop" -> probe.database().run("DROP STREAM s");
        default -> probe.database().close();
      }

      await().until(() -> probe.instances() == 0);
    }
  }

  @Test
  void theLimitOnInstancesRefusesOnlyTheNextQuery() throws Exception {
    try (Probe probe = Probe.start(directory, "SHARED=FALSE", Map.of("maxSourceInstances", 2))) {
      Database database = probe.database();
      ResultSet first = database.query(QUERY);
      database.run(
          "CREATE STREAM t (v BIGINT) WITH (TYPE='probe', DATASOURCE='%s')"
              .formatted(probe.topic()));
      database.assertRefused("54000", QUERY + " UNION ALL SELECT STREAM v FROM t");
      await().until(() -> probe.instances() == 1);
      ResultSet second = database.query(QUERY);

      database
          .assertRefused("54000", QUERY)
          .hasMessageContainingAll("max-source-instances", "SHARED");

      probe.send("{\"v\":1}");
      assertThat(take(first, 1)).containsExactly("1");
      assertThat(take(second, 1)).containsExactly("1");
    }
  }

  @Test
  void aFileWaitsForASlowReader() throws Exception {
    int lines = 150_000;
    String padding = "x".repeat(100);
    Files.write(
        directory.resolve("big.jsonl"),
        IntStream.range(0, lines)
            .mapToObj(v -> "{\"v\":" + v + ",\"pad\":\"" + padding + "\"}")
            .toList());
    try (Database database =
        new Database(Map.of("filesDir", directory, "maxUnreadResults", "1MiB"))) {
      database.run(
          "CREATE STREAM s (v BIGINT, pad STRING) WITH (TYPE='file', DATASOURCE='big.jsonl')");
      ResultSet result = database.query("SELECT STREAM v, pad FROM s");

      AtomicLong read = new AtomicLong();
      await()
          .pollInterval(Duration.ofMillis(300))
          .until(
              () -> {
                long now = database.count("rows_in");
                return read.getAndSet(now) == now && now > 0;
              });
      assertThat(read.get()).isLessThan(lines / 2);

      long inOrder = 0;
      while (result.next() && result.getLong(1) == inOrder) {
        inOrder++;
      }
      assertThat(inOrder).isEqualTo(lines);
    }
  }
}
