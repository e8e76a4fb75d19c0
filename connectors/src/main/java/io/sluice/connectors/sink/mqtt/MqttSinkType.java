package io.sluice.connectors.sink.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.MqttOptions;
import io.sluice.connectors.client.mqtt.PacketFilter;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.support.PayloadWriter;
import java.util.List;

/** {@code TYPE='mqtt'}: publishes each row to a topic. */
public final class MqttSinkType implements SinkType {
  private static final Option<Boolean> RETAINED =
      Option.flag("RETAINED", "Whether the broker keeps the last row for new subscribers.")
          .withDefault("false");

  @Override
  public String name() {
    return "mqtt";
  }

  @Override
  public List<Option<?>> sinkOptions() {
    return List.of(DATASOURCE.visible(), MqttOptions.QOS, RETAINED);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return MqttOptions.ALL;
  }

  @Override
  public Sink define(SinkContext context) {
    Options options = context.options();
    Broker broker = new Broker(options, context.environment());
    broker.connectOptions();
    String topic = options.get(DATASOURCE);
    if (!MqttOptions.isFilter(topic) || topic.contains("+") || topic.contains("#")) {
      throw options.refuse(DATASOURCE, "it must be an MQTT topic without the wildcards + and #");
    }
    if (!PacketFilter.suitsPaho(topic)) {
      throw options.refuse(
          DATASOURCE,
          "the MQTT client cannot publish to a topic with a control character, an emoji or a"
              + " full-width sign");
    }
    int qos = options.get(MqttOptions.QOS).intValue();
    boolean retained = options.get(RETAINED);
    return rows ->
        new PayloadWriter(rows.encoder(), new MqttPublisher(broker, topic, qos, retained));
  }
}
