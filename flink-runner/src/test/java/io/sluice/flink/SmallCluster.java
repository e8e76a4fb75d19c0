package io.sluice.flink;

import static org.awaitility.Awaitility.await;

import com.google.common.io.Resources;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.util.ExceptionUtils;

/** A Flink MiniCluster in the test's own JVM, whose REST API is on loopback. */
public final class SmallCluster implements AutoCloseable {
  /** Flink's own pace would have each test wait for seconds. */
  private static final String CLIENT_SETTINGS = "web.refresh-interval: 20ms\n";

  private final Path directory;
  private final MiniCluster cluster;

  /** With port 0 it takes any. */
  public SmallCluster(Path directory, int slots, int port) throws Exception {
    this.directory = directory;
    Files.writeString(directory.resolve("config.yaml"), CLIENT_SETTINGS);
    Configuration settings = GlobalConfiguration.loadConfiguration(directory.toString());
    settings.set(RestOptions.ADDRESS, "127.0.0.1");
    settings.set(RestOptions.BIND_PORT, String.valueOf(port));
    settings.set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(300));
    settings.set(TaskManagerOptions.MEMORY_SEGMENT_SIZE, MemorySize.parse("4kb"));
    // It would not stop before a result that nobody asks for any more is forgotten.
    settings.set(RestOptions.ASYNC_OPERATION_STORE_DURATION, Duration.ofSeconds(5));
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress("127.0.0.1")
                .setNumSlotsPerTaskManager(slots)
                .build());
    cluster.start();
    // The REST API refuses requests until it has found the leader.
    URL overview = cluster.getRestAddress().join().resolve("/overview").toURL();
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> Resources.toByteArray(overview).length > 0);
  }

  /** Defines the connection {@code cluster}. */
  public String connection() {
    return "CREATE CONNECTION cluster WITH (TYPE='flink', URL='%s', STATE_DIR='%s', FLINK_CONF_DIR='%s', CHECKPOINT_INTERVAL='200ms')"
        .formatted(cluster.getRestAddress().join(), stateDirectory(), directory);
  }

  public Path stateDirectory() {
    return directory.resolve("state");
  }

  public MiniCluster flink() {
    return cluster;
  }

  @Override
  public void close() {
    try {
      cluster.closeAsync().join();
    } catch (CompletionException e) {
      // It has stopped all the same if a gateway went away before it read the answer to a deletion.
      if (ExceptionUtils.findThrowableWithMessage(e, "Waiting for results to be accessed")
          .isEmpty()) {
        throw e;
      }
    }
  }
}
