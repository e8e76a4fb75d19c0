package io.sluice.tck;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.sluice.flink.SmallCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The cases of windows, time, joins and patterns must give their rows on Flink too, or be refused.
 */
@Execution(ExecutionMode.CONCURRENT)
class FlinkCasesIT {
  private static final Path CASES = Path.of("../tck-tests/cases");
  private static final Map<String, String> REFUSALS =
      Map.of(
          "computed-columns.case topics",
          "is a stream of TYPE='mqtt'",
          "output-inside.case written",
          "which only the gateway has",
          "order-of-time-under-now.case counts",
          "is a materialized view",
          "replay-gives-no-partial-window.case q",
          "REPLAY reads the gateway's history",
          "series-view-is-corrected.case changes",
          "is a materialized view",
          "view-is-corrected.case c",
          "is a materialized view");
  private static SmallCluster cluster;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    cluster = new SmallCluster(directory, 256, 0);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  static List<Arguments> cases() throws IOException, CaseFailure {
    List<Arguments> cases = new ArrayList<>();
    for (String folder :
        List.of(
            "sql-windows",
            "data-windows",
            "time",
            "joins",
            "patterns",
            "late",
            "cep-language",
            "stream-subqueries")) {
      for (Path file : CaseFiles.under(CASES.resolve(folder))) {
        List<Block> blocks = CaseFiles.parse(file, "");
        if (Pattern.compile(System.getProperty("case", "")).matcher(file.toString()).find()
            && blocks.stream().anyMatch(block -> block.kind() == Block.Kind.OPEN)) {
          cases.add(Arguments.of(file, 3));
          // With one task the operators are the same, and only time takes another way.
          if (folder.equals("time") || folder.equals("late")) {
            cases.add(Arguments.of(file, 1));
          }
        }
      }
    }
    return cases;
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("cases")
  void givesItsRows(Path file, int parallelism, @TempDir Path directory) {
    assertThatCode(
            () -> {
              try (HostedCaseRun run =
                  new HostedCaseRun(directory, cluster, parallelism, REFUSALS)) {
                for (Block block : CaseFiles.parse(file, "")) {
                  run.perform(block);
                }
              }
            })
        .as("%s on %d", file, parallelism)
        .doesNotThrowAnyException();
  }
}
