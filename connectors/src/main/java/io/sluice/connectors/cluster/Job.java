package io.sluice.connectors.cluster;

import io.sluice.connectors.binding.BindingSpec;
import io.sluice.connectors.binding.ConnectorSettings;
import io.sluice.connectors.binding.Connectors;
import io.sluice.core.time.TimePolicy;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A standing query with all that it needs to run away from the gateway. It holds secrets.
 *
 * @param plan the planner's {@code StagedPlan}
 * @param inputs by the names of the streams
 * @param tables the lookup tables, by name
 */
public record Job(
    String name,
    Serializable plan,
    int parallelism,
    Map<String, Input> inputs,
    Map<String, BindingSpec> tables,
    String sinkName,
    BindingSpec sink,
    Limits limits)
    implements Serializable {

  /** A stream, and what {@link JobRunner#startOf} said of it when the query was made. */
  public record Input(BindingSpec spec, TimePolicy time, Map<String, String> start)
      implements Serializable {}

  /** The gateway's settings that hold on the cluster too. The directories are absolute. */
  public record Limits(
      @Nullable String configDirectory,
      @Nullable String filesDirectory,
      int maxMessageSize,
      int maxJsonNesting,
      long maxWindowsPerEvent,
      long maxPartialMatches)
      implements Serializable {

    public Connectors connectors(ClassLoader plugins) {
      return new Connectors(
          plugins,
          new ConnectorSettings(
              Optional.empty(),
              Optional.ofNullable(configDirectory).map(Path::of),
              Optional.ofNullable(filesDirectory).map(Path::of),
              Optional.empty(),
              maxMessageSize,
              maxJsonNesting));
    }
  }
}
