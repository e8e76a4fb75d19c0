package io.sluice.engine.cluster;

import io.sluice.connectors.binding.FlinkConnection;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.cluster.JobCluster;
import io.sluice.connectors.cluster.JobRunner;
import io.sluice.connectors.spi.Environment;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The gateway's clients of clusters, one for each connection, and what goes with every job. */
public final class Clusters implements AutoCloseable {
  private final Optional<JobRunner> runner;
  private final Environment environment;
  private final List<Path> jars;
  private final Job.Limits limits;
  private final Map<Map<String, String>, JobCluster> clients = new ConcurrentHashMap<>();

  /** The {@code jars} are those of the plug-ins, among which is the runner's. */
  public Clusters(
      ClassLoader plugins, List<Path> jars, Environment environment, Settings settings) {
    this.runner = ServiceLoader.load(JobRunner.class, plugins).findFirst();
    this.environment = environment;
    this.jars = jars;
    this.limits =
        new Job.Limits(
            absolute(environment.configDirectory()),
            absolute(environment.filesDirectory()),
            environment.maxMessageSize(),
            environment.maxJsonNesting(),
            settings.number(Setting.MAX_WINDOWS_PER_EVENT),
            settings.number(Setting.MAX_PARTIAL_MATCHES));
  }

  public Optional<JobRunner> runner() {
    return runner;
  }

  Job.Limits limits() {
    return limits;
  }

  JobCluster of(FlinkConnection connection) {
    JobRunner present =
        runner.orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.INVALID_DEFINITION,
                    "sluice-flink.jar is no longer in plugins/; put it back, and restart"));
    return clients.computeIfAbsent(
        connection.options().given(), unused -> present.connect(connection, environment, jars));
  }

  @Override
  public void close() {
    clients.values().forEach(JobCluster::close);
  }

  private static @Nullable String absolute(Optional<Path> directory) {
    return directory.map(path -> path.toAbsolutePath().toString()).orElse(null);
  }
}
