package io.sluice.connectors.cluster;

import io.sluice.connectors.binding.FlinkConnection;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Environment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;

/** Runs standing queries on a cluster. It is found by {@link ServiceLoader}, and is internal. */
public interface JobRunner {
  /** The values of {@code TYPE} of the streams that a job can read, in lower case. */
  Set<String> sourceTypes();

  /**
   * Where a job that is made now is to begin reading a stream.
   *
   * @throws SluiceException with {@code SOURCE_UNAVAILABLE}, within a few seconds
   */
  Map<String, String> startOf(StreamBinding stream);

  /** Waits for nothing. The {@code jars} go to the cluster with each job. */
  JobCluster connect(FlinkConnection connection, Environment environment, List<Path> jars);
}
