package io.sluice.tck;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.eclipse.paho.client.mqttv3.MqttException;

/**
 * Runs case files on a gateway whose default MQTT connection is the given broker.
 *
 * @param timeout how long a row, an end or a statement may take
 * @param moment how long {@code quiet} listens
 */
public record CaseRunner(String jdbcUrl, String brokerUrl, Duration timeout, Duration moment) {
  static final int TIMEOUT_SECONDS = 30;
  static final int MOMENT_MILLIS = 300;

  public CaseRunner(String jdbcUrl, String brokerUrl) {
    this(jdbcUrl, brokerUrl, Duration.ofSeconds(TIMEOUT_SECONDS), Duration.ofMillis(MOMENT_MILLIS));
  }

  /** Runs one case on a connection of its own. What the case creates stays in the catalog. */
  public void run(Path file) throws CaseFailure, InterruptedException {
    List<Block> blocks = CaseFiles.parse(file, brokerUrl);
    try (Connection connection = DriverManager.getConnection(jdbcUrl);
        CasePublisher publisher = new CasePublisher(brokerUrl, timeout);
        CaseRun run = new CaseRun(connection, publisher, timeout, moment)) {
      for (Block block : blocks) {
        run.perform(block);
      }
    } catch (SQLException | MqttException e) {
      throw new CaseFailure(file, 1, "connecting or disconnecting failed: " + e);
    }
  }
}
