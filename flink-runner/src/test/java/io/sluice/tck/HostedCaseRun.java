package io.sluice.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.flink.SmallCluster;
import io.sluice.flink.cases.CaptureType;
import io.sluice.flink.cases.Recorder;
import io.sluice.tck.outside.Sluice;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Performs the blocks of one case with each opened query as a job on Flink. Blocks that expect an
 * error or run a plain SELECT never reach a job, and are passed over. So are queries with a LIMIT
 * or on {@code sys.errors}, which no job may run.
 */
final class HostedCaseRun implements AutoCloseable {
  private static final long PATIENCE_SECONDS = 60;
  private static final long MOMENT_MILLIS = 100;

  private final String id = UUID.randomUUID().toString();
  private final Recorder recorder = new Recorder();
  private final Sluice sluice;
  private final int parallelism;
  private final Map<String, String> refusals;
  private final Set<String> passedOver = new HashSet<>();
  private final List<String> opened = new ArrayList<>();

  /** {@code refusals} has the reason for each query that Flink cannot run, by its file and name. */
  HostedCaseRun(Path directory, SmallCluster cluster, int parallelism, Map<String, String> refusals)
      throws SQLException {
    this.refusals = refusals;
    this.sluice = new Sluice(directory);
    this.parallelism = parallelism;
    sluice.run(cluster.connection());
  }

  void perform(Block block) throws Exception {
    if (block.kind() == Block.Kind.OPEN && isForClientsOnly(block.sql())) {
      passedOver.add(block.name());
    }
    String refusal =
        block.kind() == Block.Kind.OPEN
            ? refusals.get(block.file().getFileName() + " " + block.name())
            : null;
    if (refusal != null) {
      assertThatThrownBy(() -> open(block)).hasMessageContaining(refusal);
      passedOver.add(block.name());
    }
    if (block.kind() != Block.Kind.ERROR
        && block.arguments().stream().anyMatch(passedOver::contains)) {
      return;
    }
    switch (block.kind()) {
      case OK -> {
        Optional<String> sql = recorder.take(block.sql());
        if (sql.isPresent()) {
          sluice.run(sql.get());
        }
      }
      case OPEN -> open(block);
      case EXPECT -> expectRows(block);
      case QUIET -> expectNothing(block, MOMENT_MILLIS);
      case END -> {
        Sluice.eventually(() -> assertThat(status(block)).startsWith("finished"));
        expectNothing(block, 0);
      }
      case ERROR, QUERY -> {}
      case PUBLISH -> recorder.publish(block.name(), block.body());
    }
  }

  @Override
  public void close() throws SQLException {
    try (sluice;
        recorder) {
      for (String query : opened) {
        sluice.run("DROP QUERY \"" + query + "\"");
      }
    }
  }

  private boolean isForClientsOnly(String sql) throws SQLException {
    return sql.contains("sys.errors")
        || sluice.rows("EXPLAIN " + sql).stream()
            .anyMatch(line -> line.strip().matches("Limit \\d.*"));
  }

  /** A sink goes by the names of the columns, which a case may repeat. */
  private void open(Block block) throws SQLException {
    String columns;
    try (PreparedStatement query = sluice.connection().prepareStatement(block.sql())) {
      columns =
          IntStream.range(0, query.getMetaData().getColumnCount())
              .mapToObj(column -> "c" + column)
              .collect(Collectors.joining(", "));
    }
    sluice.run(
        "CREATE SINK \"to %s\" WITH (TYPE='capture', DATASOURCE='%s')"
            .formatted(block.name(), id + block.name()),
        "CREATE QUERY \"%s\" WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=%d) AS INSERT INTO \"to %1$s\" (%3$s) %4$s"
            .formatted(block.name(), parallelism, columns, block.sql()));
    opened.add(block.name());
  }

  /** Several tasks give the rows of different keys in any order. */
  private void expectRows(Block block) throws Exception {
    List<String> missing = new ArrayList<>(block.body());
    while (!missing.isEmpty()) {
      Optional<Row> row = next(block, TimeUnit.SECONDS.toMillis(PATIENCE_SECONDS));
      List<String> candidates =
          block.hasOption() || parallelism > 1 ? missing : missing.subList(0, 1);
      Optional<String> match =
          row.flatMap(given -> candidates.stream().filter(given::matches).findFirst());
      if (match.isEmpty()) {
        throw block.mismatch(
            "one of " + candidates,
            row.map(Row::toString).orElse("nothing") + " from " + status(block));
      }
      missing.remove(match.get());
    }
  }

  private void expectNothing(Block block, long millis) throws Exception {
    Optional<Row> row = next(block, millis);
    if (row.isPresent()) {
      throw block.mismatch("no row", row.get().toString());
    }
  }

  private Optional<Row> next(Block block, long millis) throws InterruptedException {
    return Optional.ofNullable(
            CaptureType.rows(id + block.name()).poll(millis, TimeUnit.MILLISECONDS))
        .map(Row::new);
  }

  private String status(Block block) throws SQLException {
    return sluice
        .rows("SELECT state, problem FROM sys.queries WHERE id = '" + block.name() + "'")
        .get(0);
  }
}
