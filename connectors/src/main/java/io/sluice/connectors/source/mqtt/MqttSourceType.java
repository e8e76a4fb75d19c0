package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.MqttOptions;
import io.sluice.connectors.client.mqtt.Topics;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceType;
import java.util.ArrayList;
import java.util.List;

/** {@code TYPE='mqtt'}: subscribes to topic filters. */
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
    var unused = new Broker(options, environment);
  }

  @Override
  public Source define(Options options, Environment environment) {
    return new MqttSource(
        new Broker(options, environment),
        options.get(DATASOURCE),
        filters(options),
        options.get(MqttOptions.QOS).intValue(),
        sessions);
  }

  /** No two of them match one topic, for which a broker may send a message twice. */
  private static List<String> filters(Options options) {
    String[] given = options.get(DATASOURCE).split(",", -1);
    List<String> filters = new ArrayList<>();
    for (String each : given) {
      String filter = given.length == 1 ? each : each.strip();
      if (!Topics.isFilter(filter)) {
        throw options.refuse(
            DATASOURCE,
            "it must be an MQTT topic, or several between commas, with no control character; the"
                + " wildcard + is a whole level and # is the whole last level");
      }
      if (filters.stream().noneMatch(wide -> Topics.covers(wide, filter))) {
        filters.removeIf(narrow -> Topics.covers(filter, narrow));
        filters.add(filter);
      }
    }
    for (int later = 1; later < filters.size(); later++) {
      for (String earlier : filters.subList(0, later)) {
        if (Topics.overlap(earlier, filters.get(later))) {
          throw options.refuse(
              DATASOURCE,
              "a topic can match both '%s' and '%s', and its messages would come twice; read a wider filter, and test meta(topic)"
                  .formatted(earlier, filters.get(later)));
        }
      }
    }
    return List.copyOf(filters);
  }
}
