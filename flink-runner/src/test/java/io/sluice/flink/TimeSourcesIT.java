package io.sluice.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.outside.Sluice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nested, computed and derived times in jobs, across a savepoint in the repeated autumn hour. */
class TimeSourcesIT {
  private static final String FILE =
      "TYPE='file', DATASOURCE='s.jsonl', FOLLOW=true, TIME_ZONE='Europe/Berlin'";
  private static final String FORMAT = "TIMESTAMP_FORMAT='dd.MM.yyyy HH:mm'";
  private static final List<String> STREAMS = List.of("nested", "loose", "computed", "elements");

  @TempDir Path files;
  @TempDir Path clusterFiles;

  @Test
  void fillBothHours() throws Exception {
    Files.createFile(files.resolve("s.jsonl"));
    append("01:30", 1, "02:00", 2, "02:30", 4);
    try (SmallCluster cluster = new SmallCluster(clusterFiles, 8, 0);
        Sluice sluice = new Sluice(files)) {
      String keys = FILE + ", " + FORMAT;
      sluice.run(
          cluster.connection(),
          "CREATE STREAM nested (d STRUCT(t DATETIME), v BIGINT) WITH ("
              + keys
              + ", TIMESTAMP='d.t')",
          "CREATE STREAM loose () WITH (" + keys + ", TIMESTAMP='d.t')",
          "CREATE STREAM computed (clock STRING, n BIGINT, v AS n * 1, ts AS CAST('27.10.2024 ' ||"
              + " clock AS DATETIME)) WITH ("
              + keys
              + ", TIMESTAMP='ts')",
          "CREATE STREAM raw (readings ARRAY(STRUCT(t STRING, v BIGINT))) WITH (" + FILE + ")",
          "CREATE STREAM elements WITH (TIMESTAMP='t', "
              + FORMAT
              + ") AS SELECT STREAM r.t, r.v FROM raw, UNNEST(readings) AS r");
      for (String stream : STREAMS) {
        Files.createFile(files.resolve(stream + ".csv"));
        sluice.run(
            "CREATE SINK to_%s WITH (TYPE='file', DATASOURCE='%1$s.csv', FORMAT='delimited')"
                .formatted(stream),
            "CREATE QUERY of_%s WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=2) AS INSERT INTO to_%1$s SELECT STREAM SUM(v) AS total FROM %1$s GROUP BY TUMBLINGWINDOW(hh, 1)"
                .formatted(stream));
      }
      for (String stream : STREAMS) {
        awaitTotals(stream, "total", "1");
        sluice.run("PAUSE QUERY of_" + stream);
      }
      append("02:00", 8, "02:30", 16, "03:00", 0);
      for (String stream : STREAMS) {
        sluice.run("RESUME QUERY of_" + stream);
        awaitTotals(stream, "total", "1", "6", "24");
        sluice.run("DROP QUERY of_" + stream);
      }
    }
  }

  /** Takes a time of day and a value for each event. */
  private void append(Object... events) throws IOException {
    String event =
        """
        {"d":{"t":"27.10.2024 %s"},"v":%d,"clock":"%1$s","n":%2$d,"readings":[{"t":"27.10.2024 %1$s","v":%2$d}]}
        """;
    for (int index = 0; index < events.length; index += 2) {
      Files.writeString(
          files.resolve("s.jsonl"),
          event.formatted(events[index], events[index + 1]),
          StandardOpenOption.APPEND);
    }
  }

  private void awaitTotals(String stream, String... lines) {
    Sluice.eventually(
        () ->
            assertThat(Files.readAllLines(files.resolve(stream + ".csv")))
                .as(stream)
                .containsExactly(lines));
  }
}
