package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.MqttOptions;
import io.sluice.connectors.client.mqtt.PacketFilter;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import java.util.List;

/** {@code TYPE='mqtt'}: subscribes to a topic filter. */
public final class MqttSourceType implements SourceType {

  private final KeptSessions sessions = new KeptSessions();

  @Override
  public String name() {
    return "mqtt";
  }

  @Override
  public List<Option<?>> streamOptions() {
    return List.of(DATASOURCE.visible(), MqttOptions.QOS);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return MqttOptions.ALL;
  }

  @Override
  public void checkConnection(Options options, Environment environment) {
    new Broker(options, environment).connectOptions();
  }

  @Override
  public Source define(Options options, Environment environment) {
    checkConnection(options, environment);
    String filter = options.get(DATASOURCE);
    if (!MqttOptions.isFilter(filter)) {
      throw options.refuse(
          DATASOURCE,
          "it must be an MQTT topic, in which the wildcard + is a whole level and # is the whole"
              + " last level");
    }
    if (!PacketFilter.suitsPaho(filter)) {
      throw options.refuse(
          DATASOURCE,
          "the MQTT client cannot ask for a topic with a control character, an emoji or a"
              + " full-width sign; write + for that level");
    }
    return new MqttSource(
        new Broker(options, environment),
        filter,
        options.get(MqttOptions.QOS).intValue(),
        sessions);
  }
}
