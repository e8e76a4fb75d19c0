package io.sluice.flink.client;

import io.sluice.connectors.binding.FlinkConnection;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.spi.Environment;
import io.sluice.core.operator.Operator;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.core.execution.CheckpointingMode;

/**
 * Flink's configuration for one connection: Sluice's defaults, the user's file, and what must hold.
 */
record FlinkSettings(FlinkConnection connection, Environment environment) {
  /** Flink's own 100 ms would add up over the stages. */
  private static final Duration BUFFER_TIMEOUT = Duration.ofMillis(10);

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

  Configuration ofClient() {
    URI url = connection.url();
    Configuration settings = own();
    settings.set(RestOptions.ADDRESS, url.getHost());
    settings.set(RestOptions.PORT, url.getPort());
    settings.set(RestOptions.PATH, url.getPath());
    settings.set(JobManagerOptions.ADDRESS, url.getHost());
    settings.set(JobManagerOptions.PORT, url.getPort());
    settings.set(SecurityOptions.SSL_REST_ENABLED, url.getScheme().equals("https"));
    settings.set(HighAvailabilityOptions.HA_MODE, "NONE");
    settings.set(RestOptions.CONNECTION_TIMEOUT, CONNECT_TIMEOUT);
    // The gateway tries again by itself.
    settings.set(RestOptions.RETRY_MAX_ATTEMPTS, 0);
    return settings;
  }

  Configuration ofJob(Job job) {
    Configuration settings = new Configuration();
    settings.set(ExecutionOptions.BUFFER_TIMEOUT, BUFFER_TIMEOUT);
    settings.addAll(own());
    settings.set(PipelineOptions.NAME, job.name());
    settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
    settings.set(PipelineOptions.MAX_PARALLELISM, Operator.SHARDS);
    // A delivery is handed to its entrance as it is.
    settings.set(PipelineOptions.OPERATOR_CHAINING, true);
    settings.set(PipelineOptions.OBJECT_REUSE, true);
    settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, connection.checkpointInterval());
    settings.set(
        CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, connection.checkpointInterval());
    settings.set(
        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE, CheckpointingMode.EXACTLY_ONCE);
    // A parcel is made for one task, and would not fit after a rescaling.
    settings.set(CheckpointingOptions.ENABLE_UNALIGNED, false);
    settings.set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, true);
    settings.set(CheckpointingOptions.CHECKPOINT_STORAGE, "filesystem");
    settings.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpointDirectory());
    settings.set(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    return settings;
  }

  String checkpointDirectory() {
    return connection.stateDirectory() + "/checkpoints";
  }

  String savepointDirectory() {
    return connection.stateDirectory() + "/savepoints";
  }

  /** Read anew each time. A relative directory is in the config directory. */
  private Configuration own() {
    Optional<String> name = connection.options().find(FlinkConnection.FLINK_CONF_DIR);
    try {
      return name.map(environment.configDirectory().orElse(Path.of(""))::resolve)
          .map(directory -> GlobalConfiguration.loadConfiguration(directory.toString()))
          .orElseGet(Configuration::new);
    } catch (RuntimeException e) {
      throw connection
          .options()
          .refuse(
              FlinkConnection.FLINK_CONF_DIR,
              "it must hold a config.yaml that Flink can read (" + e.getMessage() + ")");
    }
  }
}
