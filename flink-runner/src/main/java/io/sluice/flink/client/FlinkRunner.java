package io.sluice.flink.client;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.FlinkConnection;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.cluster.JobCluster;
import io.sluice.connectors.cluster.JobRunner;
import io.sluice.connectors.spi.Environment;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.flink.source.InputType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code ENGINE='flink'}. */
public final class FlinkRunner implements JobRunner {
  private final Map<String, InputType> types = InputType.all();

  /** A plan is shipped as serialized objects, which only the same classes can read. */
  public FlinkRunner() {
    String own = FlinkRunner.class.getPackage().getImplementationVersion();
    String gateway = JobRunner.class.getPackage().getImplementationVersion();
    if (own != null && gateway != null && !own.equals(gateway)) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "sluice-flink.jar has the version %s and the gateway %s; replace it in plugins/"
              .formatted(own, gateway));
    }
  }

  @Override
  public Set<String> sourceTypes() {
    return types.keySet();
  }

  @Override
  public Map<String, String> startOf(StreamBinding stream) {
    return requireNonNull(types.get(stream.type())).startOf(stream);
  }

  @Override
  public JobCluster connect(FlinkConnection connection, Environment environment, List<Path> jars) {
    return new FlinkCluster(new FlinkSettings(connection, environment), jars);
  }
}
