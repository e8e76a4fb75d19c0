package io.sluice.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import io.sluice.tck.outside.Kafka;
import io.sluice.tck.process.Child;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Measures standing queries in the gateway and on Flink; docs/scale-out.md has the method. */
public final class HostingCost {
  private static final int RUNS = 3;
  private static final List<String> JVM =
      List.of("-XX:TieredStopAtLevel=4", "-Xmx2g", "-XX:+UseG1GC");

  /** Stands for the local engine among the parallelisms. */
  private static final int LOCAL = 0;

  private record Measure(double cpuSeconds, double seconds, long checksum) {}

  private final Path root;
  private final Kafka kafka;
  private int runs;

  private HostingCost(Path root, Kafka kafka) {
    this.root = root;
    this.kafka = kafka;
  }

  public static void main(String[] arguments) throws Exception {
    Path root = Files.createTempDirectory("hosting");
    try (Kafka kafka = new Kafka(Files.createDirectory(root.resolve("kafka")))) {
      HostingCost cost = new HostingCost(root, kafka);
      for (Backlog.Query query : Backlog.fill(kafka)) {
        cost.compare(query);
      }
    } finally {
      MoreFiles.deleteRecursively(root);
    }
  }

  private void compare(Backlog.Query query) throws Exception {
    Map<Integer, List<Measure>> measures = new TreeMap<>();
    Set<Long> checksums = new HashSet<>();
    for (int run = 0; run < RUNS; run++) {
      for (int tasks : List.of(LOCAL, 1, 4)) {
        Measure measure = measure(query, tasks);
        System.err.println(query.name() + " " + tasks + " " + measure);
        measures.computeIfAbsent(tasks, unused -> new ArrayList<>()).add(measure);
        checksums.add(measure.checksum);
      }
    }
    assertThat(checksums).as("the rows of %s", query.name()).hasSize(1);
    measures.forEach(
        (tasks, all) -> {
          all.sort(Comparator.comparingDouble(Measure::cpuSeconds));
          Measure median = all.get(RUNS / 2);
          System.out.printf(
              Locale.ROOT,
              "%s\t%s\t%.1f CPU-s\t%.1f s%n",
              query.name(),
              tasks == LOCAL ? "local" : "flink " + tasks,
              median.cpuSeconds,
              median.seconds);
        });
  }

  private Measure measure(Backlog.Query query, int tasks) throws Exception {
    String topic = "out" + ++runs;
    kafka.createTopic(topic, 1, Map.of());
    Path home = root.resolve(topic);
    Files.copy(
        Path.of("target/sluice-flink.jar"),
        Files.createDirectories(home.resolve("plugins")).resolve("sluice-flink.jar"));
    List<String> command = new ArrayList<>(JVM);
    command.addAll(
        List.of(
            "-jar",
            Path.of("../gateway-server/target/sluice-server.jar").toAbsolutePath().toString()));
    command.addAll(List.of("server", "--port", "0", "--config-dir", ".", "--data-dir", "data"));
    try (Child gateway = Child.java(home, command);
        ProcessCluster flink = tasks == LOCAL ? null : new ProcessCluster(home, tasks, JVM);
        Connection connection = DriverManager.getConnection(gateway.awaitJdbcUrl());
        Statement statement = connection.createStatement()) {
      List<Child> processes = new ArrayList<>(List.of(gateway));
      String engine = "";
      if (flink != null) {
        flink.startTaskManager();
        processes.addAll(flink.processes());
        statement.execute(
            "CREATE CONNECTION cluster WITH (TYPE='flink', URL='%s', STATE_DIR='%s')"
                .formatted(flink.url(), home.resolve("state")));
        engine = "WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=" + tasks + ")";
      }
      statement.execute(Readings.connection(kafka));
      statement.execute(Backlog.STREAM);
      statement.execute(
          "CREATE SINK results WITH (TYPE='kafka', CONF_KEY='brokers', DATASOURCE='"
              + topic
              + "')");
      double cpuBefore = cpuSeconds(processes);
      long start = System.nanoTime();
      statement.execute("CREATE QUERY q " + engine + " AS INSERT INTO results " + query.select());
      awaitRows(topic, query.rows());
      double seconds = (System.nanoTime() - start) / 1e9;
      return new Measure(
          cpuSeconds(processes) - cpuBefore,
          seconds,
          kafka.read(topic).stream().mapToLong(row -> row.value().hashCode()).sum());
    } finally {
      MoreFiles.deleteRecursively(home);
    }
  }

  private void awaitRows(String topic, long rows) {
    TopicPartition partition = new TopicPartition(topic, 0);
    await()
        .atMost(Duration.ofMinutes(10))
        .until(
            () ->
                kafka
                        .admin()
                        .listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition)
                        .get()
                        .offset()
                    >= rows);
  }

  private static double cpuSeconds(List<Child> processes) {
    return processes.stream()
            .mapToLong(
                child ->
                    ProcessHandle.of(child.pid())
                        .orElseThrow()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .toMillis())
            .sum()
        / 1e3;
  }
}
