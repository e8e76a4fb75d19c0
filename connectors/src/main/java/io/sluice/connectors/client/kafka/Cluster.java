package io.sluice.connectors.client.kafka;

import io.sluice.connectors.registry.RegistryOptions;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.support.Login;
import io.sluice.connectors.tls.Tls;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;

/**
 * How to reach and log in to a Kafka cluster. A client's properties are made from these keys alone,
 * since several of Kafka's own load classes.
 */
public record Cluster(Options options, Environment environment) {
  public enum Start {
    LATEST,
    EARLIEST
  }

  public static final Duration TIMEOUT = Duration.ofSeconds(5);

  private static final int STANDARD_PORT = 9092;
  private static final int LARGEST_PORT = 65_535;
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?i)(?:(?:kafka|tcp|plaintext)://)?([\\w.-]+|\\[[\\da-f:.]+])(?::(\\d{1,5}))?");
  private static final Pattern TOPIC = Pattern.compile("(?!\\.\\.?$)[\\w.-]{1,249}");
  private static final String PLAIN = "PLAIN";

  private static final Option<String> SERVER =
      Option.of(
              "SERVER",
              "brokers with commas between them, as in 'one:9092,two:9092'; for TLS add TLS=true",
              Cluster::parseServers,
              "The brokers to start from.")
          .visible()
          .alsoNamed("SERVERS", "BROKERS", "BOOTSTRAP_SERVERS")
          .withDefault("127.0.0.1:" + STANDARD_PORT);
  private static final Option<Boolean> TLS = Option.flag("TLS", "Whether the brokers speak TLS.");
  private static final Option<String> SASL_MECHANISM =
      Option.of(
              "SASL_MECHANISM",
              "one of plain, scram-sha-256, scram-sha-512",
              text ->
                  Stream.of(PLAIN, "SCRAM-SHA-256", "SCRAM-SHA-512")
                      .filter(text.strip().replace('_', '-')::equalsIgnoreCase)
                      .findFirst(),
              "How the password is checked.")
          .visible()
          .withDefault(PLAIN);

  public static final Option<Start> START_OFFSET =
      Option.choice("START_OFFSET", Start.class, "Where a stream with no stored offsets starts.")
          .alsoNamed("OFFSET", "START_FROM", "AUTO_OFFSET_RESET")
          .withDefault("latest");

  /** The keys of a connection, which sources and sinks may share. */
  public static final List<Option<?>> OPTIONS =
      Stream.of(
              List.<Option<?>>of(SERVER, TLS, SASL_MECHANISM),
              Login.OPTIONS,
              Tls.OPTIONS,
              RegistryOptions.OF_CONNECTION,
              List.<Option<?>>of(START_OFFSET))
          .flatMap(List::stream)
          .toList();

  public String servers() {
    return options.get(SERVER);
  }

  public static boolean isTopic(String name) {
    return TOPIC.matcher(name).matches();
  }

  public String topic() {
    String topic = options.get(SourceType.DATASOURCE);
    if (!isTopic(topic)) {
      throw options.refuse(
          SourceType.DATASOURCE,
          "it must be one Kafka topic, of up to 249 letters, digits, dots, hyphens and"
              + " underscores");
    }
    return topic;
  }

  /** What consumers and producers share. Reads the files anew, and refuses keys that conflict. */
  public Map<String, Object> properties() {
    Map<String, Object> properties = new HashMap<>();
    properties.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, servers());
    properties.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
    properties.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
    boolean encrypted = options.find(TLS).orElse(Tls.isConfigured(options));
    if (encrypted) {
      // Kafka would wrap what is wrong with the files in an error of its own.
      new Tls(options, environment).newContext();
      properties.putAll(TlsEngines.properties(options, environment));
    } else if (Tls.isConfigured(options)) {
      throw options.refuse(TLS, "other keys set TLS up; remove them, or this one");
    }
    Optional<String> login = login();
    if (login.isPresent()) {
      properties.put(SaslConfigs.SASL_MECHANISM, options.get(SASL_MECHANISM));
      properties.put(SaslConfigs.SASL_JAAS_CONFIG, login.get());
    }
    properties.put(
        CommonClientConfigs.SECURITY_PROTOCOL_CONFIG,
        (login.isPresent() ? "SASL_" : "") + (encrypted ? "SSL" : "PLAINTEXT"));
    return properties;
  }

  private Optional<String> login() {
    Optional<String> password = Login.password(options, environment);
    Optional<String> user = options.find(Login.USERNAME);
    if (user.isEmpty() && password.isEmpty() && !options.isGiven(SASL_MECHANISM)) {
      return Optional.empty();
    }
    if (user.isEmpty() || password.isEmpty()) {
      throw options.refuse(
          user.isEmpty() ? Login.USERNAME : Login.PASSWORD,
          "a login at Kafka needs both a user and a password");
    }
    String module = options.get(SASL_MECHANISM).equals(PLAIN) ? "plain.Plain" : "scram.Scram";
    return Optional.of(
        "org.apache.kafka.common.security.%sLoginModule required username=%s password=%s;"
            .formatted(module, quote(user.get()), quote(password.get())));
  }

  private static String quote(String text) {
    return '"'
        + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r")
        + '"';
  }

  private static Optional<String> parseServers(String text) {
    StringJoiner servers = new StringJoiner(",");
    for (String server : text.split(",", -1)) {
      Matcher address = ADDRESS.matcher(server.strip());
      if (!address.matches()) {
        return Optional.empty();
      }
      int port = address.group(2) == null ? STANDARD_PORT : Integer.parseInt(address.group(2));
      if (port > LARGEST_PORT) {
        return Optional.empty();
      }
      servers.add(address.group(1) + ":" + port);
    }
    return Optional.of(servers.toString());
  }
}
