package io.sluice.tck.outside;

import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.broker.EmbeddedBroker;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests for a Sparkplug rebirth that must not cost a stream its connection. */
class RebirthRefusalTest {
  /** One metric with the alias 1 and the value 5. */
  private static final byte[] READING = {0x12, 4, 0x10, 1, 0x50, 5};

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void aBrokerThatHangsUpAtARequestGetsNoMore(String version, @TempDir Path directory)
      throws Exception {
    BlockingQueue<String> commands = new LinkedBlockingQueue<>();
    try (EmbeddedBroker broker = EmbeddedBroker.start(0);
        BrokerRelay relay = new BrokerRelay(URI.create(broker.url()).getPort());
        MqttClient node = new MqttClient(broker.url(), "node", null);
        Connection connection = DriverManager.getConnection("jdbc:sluice:file:" + directory);
        Statement statement = connection.createStatement()) {
      node.connect();
      node.subscribe("spBv1.0/g/NCMD/#", 0, (topic, command) -> commands.add(topic));
      statement.execute(
          "CREATE CONNECTION c WITH (TYPE='mqtt', SERVER='%s', PROTOCOL_VERSION='%s')"
              .formatted(relay.url(), version));
      statement.execute(
          "CREATE STREAM plant () WITH (DATASOURCE='spBv1.0/#', CONF_KEY='c', FORMAT='sparkplug')");
      ResultSet rows = statement.executeQuery("SELECT STREAM node_id FROM plant");
      node.publish("spBv1.0/g/NDATA/first", READING, 0, false);
      assertThat(commands.poll(1, TimeUnit.MINUTES)).isEqualTo("spBv1.0/g/NCMD/first");
      assertThat(take(rows, 1)).containsExactly("first");

      relay.deafen();
      node.publish("spBv1.0/g/NDATA/second", READING, 0, false);
      assertThat(take(rows, 1)).containsExactly("second");
      relay.cut();

      node.publish("spBv1.0/g/NDATA/third", READING, 1, false);

      assertThat(take(rows, 1)).containsExactly("third");

      assertThat(String.join("\n", warnings(rows))).contains("publishes nothing for 1m");
      assertThat(commands.poll(100, TimeUnit.MILLISECONDS)).isNull();
      node.disconnect();
    }
  }
}
