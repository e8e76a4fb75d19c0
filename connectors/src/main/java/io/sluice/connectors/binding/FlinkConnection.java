package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A connection with {@code TYPE='flink'}. It needs no class of Flink. */
public record FlinkConnection(Options options) {
  public static final String TYPE = "flink";

  public static final Option<String> CONF_KEY = StreamOptions.CONF_KEY;

  private static final Pattern ADDRESS =
      Pattern.compile("(?i)(https?://)?([\\w.-]+|\\[[\\da-f:.]+])(:\\d{1,5})?(/[\\w./-]*)?");

  private static final Option<URI> URL =
      Option.of(
              "URL",
              "the address of the job manager's REST API, as in 'http://host:8081'",
              FlinkConnection::parseUrl,
              "The job manager's REST API.")
          .address()
          .alsoNamed("SERVER", "REST_URL")
          .withDefault("http://127.0.0.1:8081");
  private static final Option<String> STATE_DIR =
      Option.text(
              "STATE_DIR",
              "It names the directory for checkpoints and savepoints, which all machines of the"
                  + " cluster can reach.")
          .where(
              text -> text.matches("(?i)([a-z][\\w+.-]*:)?/.*"),
              "an absolute path or a URL, as in '/mnt/shared/sluice' or 's3://bucket/sluice'")
          .address();
  private static final Option<Duration> CHECKPOINT_INTERVAL =
      Option.duration("CHECKPOINT_INTERVAL", "The pause between checkpoints.")
          .where(pause -> pause.toMillis() >= 10, "a duration of at least '10ms'")
          .withDefault("2s");
  public static final Option<String> FLINK_CONF_DIR =
      Option.text("FLINK_CONF_DIR", "A directory with Flink's own config.yaml.").visible();

  static final List<Option<?>> OPTIONS =
      List.of(URL, STATE_DIR, CHECKPOINT_INTERVAL, FLINK_CONF_DIR);

  /** From what {@link Options#given} gave. */
  public static FlinkConnection of(Map<String, String> keys) {
    return new FlinkConnection(Connectors.connectionOptions(List.copyOf(keys.entrySet()), OPTIONS));
  }

  public URI url() {
    return options.get(URL);
  }

  /** As a URL, without a slash at its end. */
  public String stateDirectory() {
    String directory = options.get(STATE_DIR).replaceFirst("(?<=[^/:])/+$", "");
    return directory.startsWith("/") ? "file://" + directory : directory;
  }

  public Duration checkpointInterval() {
    return options.get(CHECKPOINT_INTERVAL);
  }

  private static Optional<URI> parseUrl(String text) {
    Matcher address = ADDRESS.matcher(text.strip());
    if (!address.matches()) {
      return Optional.empty();
    }
    String scheme =
        Objects.requireNonNullElse(address.group(1), "http://").toLowerCase(Locale.ROOT);
    String port =
        Objects.requireNonNullElse(address.group(3), scheme.equals("http://") ? ":8081" : ":443");
    String path = Objects.requireNonNullElse(address.group(4), "").replaceFirst("/+$", "");
    return Optional.of(URI.create(scheme + address.group(2) + port + path))
        .filter(url -> url.getHost() != null && url.getPort() < 1 << Short.SIZE);
  }
}
