package io.sluice.connectors.client.mqtt;

import io.sluice.connectors.spi.Option;
import io.sluice.connectors.support.Login;
import io.sluice.connectors.tls.Tls;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The keys of an MQTT connection. They have eKuiper's names. */
public final class MqttOptions {
  private static final Map<String, Integer> VERSIONS =
      Map.of(
          "5",
          Broker.VERSION_5,
          "5.0",
          Broker.VERSION_5,
          "3.1.1",
          Broker.VERSION_3_1_1,
          "3.1",
          Broker.VERSION_3_1);

  static final Option<BrokerAddress> SERVER =
      Option.of(
              "SERVER",
              "a broker's address such as 'tcp://host:1883' or 'ssl://host:8883'; a login goes in"
                  + " USERNAME and PASSWORD",
              BrokerAddress::parse,
              "The broker.")
          .address();
  public static final Option<Long> QOS =
      Option.number("QOS", 0, 2, "The quality of service.").visible().withDefault("1");
  static final Option<String> CLIENT_ID =
      Option.text("CLIENT_ID", "The client's name at the broker.");
  static final Option<Integer> PROTOCOL_VERSION =
      Option.<Integer>of(
              "PROTOCOL_VERSION",
              "5, 3.1.1 or 3.1",
              text -> Optional.ofNullable(VERSIONS.get(text)),
              "The version of MQTT.")
          .visible();
  static final Option<Long> QUEUE_LIMIT =
      Option.number(
              "QUEUE_LIMIT",
              1,
              Integer.MAX_VALUE,
              "How many messages the broker queues for a client before it drops some.")
          .visible()
          .withDefault("1000");
  static final Option<Duration> KEEP_ALIVE =
      Option.duration("KEEP_ALIVE", "How long a silent connection is trusted.")
          .where(
              time -> time.toSeconds() >= 1 && time.compareTo(Duration.ofHours(18)) <= 0,
              "a duration from '1s' to '18h'")
          .withDefault("30s");

  public static final List<Option<?>> ALL =
      Stream.<Option<?>>concat(
              Stream.of(
                  SERVER,
                  QOS,
                  Login.USERNAME,
                  Login.PASSWORD,
                  Login.PASSWORD_FILE,
                  CLIENT_ID,
                  PROTOCOL_VERSION,
                  KEEP_ALIVE,
                  QUEUE_LIMIT),
              Tls.OPTIONS.stream())
          .toList();

  private MqttOptions() {}

  /** Whether the text can be the {@code SERVER} of a connection. */
  public static boolean isServer(String text) {
    return BrokerAddress.parse(text).isPresent();
  }
}
