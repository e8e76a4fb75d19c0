package io.sluice.connectors.sink.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.MqttOptions;
import io.sluice.connectors.client.mqtt.Topics;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.Template;
import io.sluice.connectors.support.PayloadWriter;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** {@code TYPE='mqtt'}: publishes each row to a topic. */
public final class MqttSinkType implements SinkType {
  private static final int LONGEST_TOPIC = 65_535;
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
    Template template = Template.ofAddress(options, DATASOURCE, options.get(DATASOURCE));
    if (!Topics.isTopic(template.sample("x"))) {
      throw options.refuse(
          DATASOURCE,
          "it must be an MQTT topic without the wildcards + and #, and with no control character");
    }
    int qos = options.get(MqttOptions.QOS).intValue();
    boolean retained = options.get(RETAINED);
    return Sink.of(
        rows ->
            template
                .addresses(rows.columns(), MqttSinkType::escape)
                .andThen(MqttSinkType::requireTopic),
        (rows, topics) ->
            new PayloadWriter<>(rows.encoder(), topics, new MqttPublisher(broker, qos, retained)));
  }

  /** A value adds no level and no wildcard, and names none of the broker's own topics. */
  private static String escape(String value) {
    return Template.percentEncode(
        value, letter -> "/+#$".indexOf(letter) < 0 && Topics.suitsEveryVersion(letter));
  }

  private static String requireTopic(String topic) {
    if (topic.isEmpty() || topic.getBytes(StandardCharsets.UTF_8).length > LONGEST_TOPIC) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "It has no MQTT topic: that would be empty, or longer than " + LONGEST_TOPIC + " bytes");
    }
    return topic;
  }
}
