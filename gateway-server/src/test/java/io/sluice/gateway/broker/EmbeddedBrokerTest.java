package io.sluice.gateway.broker;

import static io.sluice.gateway.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.spi.SluiceException;
import java.net.BindException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.Test;

class EmbeddedBrokerTest {
  @Test
  void deliversABurstWholeAndInOrder() throws MqttException {
    List<String> sent = IntStream.range(0, 2_000).mapToObj(Integer::toString).toList();
    Queue<String> received = new ConcurrentLinkedQueue<>();
    try (EmbeddedBroker broker = EmbeddedBroker.start(0);
        MqttClient subscriber = connect(broker, "subscriber");
        MqttClient publisher = connect(broker, "publisher")) {
      subscriber.subscribe(
          "plant/+",
          1,
          (topic, message) ->
              received.add(new String(message.getPayload(), StandardCharsets.UTF_8)));
      for (String text : sent) {
        publisher.publish("plant/flow", text.getBytes(StandardCharsets.UTF_8), 1, false);
      }
      await().until(() -> received.size() >= sent.size());
      publisher.disconnect();
      subscriber.disconnect();
    }

    assertThat(List.copyOf(received)).isEqualTo(sent);
  }

  @Test
  void refusesATakenPortAndFreesItsOwn() {
    int port;
    try (EmbeddedBroker first = EmbeddedBroker.start(0)) {
      port = first.port();
      assertThatThrownBy(() -> EmbeddedBroker.start(first.port()))
          .isInstanceOf(SluiceException.class)
          .hasCauseInstanceOf(BindException.class)
          .hasMessageContaining("127.0.0.1:" + port);
    }
    try (EmbeddedBroker second = EmbeddedBroker.start(port)) {
      assertThat(second.url()).isEqualTo("tcp://127.0.0.1:" + port);
    }
  }

  private static MqttClient connect(EmbeddedBroker broker, String id) throws MqttException {
    MqttClient client = new MqttClient(broker.url(), id, new MemoryPersistence());
    MqttConnectOptions options = new MqttConnectOptions();
    options.setMaxInflight(10_000);
    client.connect(options);
    return client;
  }
}
