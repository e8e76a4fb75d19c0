package io.sluice.driver.url;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.error.SqlState;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * A URL with its properties. Keys ignore case, and the URL's values beat those passed beside it.
 */
public final class ConnectionUrl {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9})\\s*(ms|s|m|h|d)");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  private static final Pattern STRAY_PASSWORD = Pattern.compile("(?i)(password|pwd)\\s*[=:]");

  private final String base;
  private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /**
   * Parses a URL, whose keys must be known. Tools add properties of their own to every connection,
   * so unknown ones among {@code properties} are ignored.
   */
  public ConnectionUrl(String url, Properties properties, DriverPropertyInfo[] known)
      throws SQLException {
    for (String key : properties.stringPropertyNames()) {
      values.put(key, properties.getProperty(key));
    }
    properties.forEach((key, value) -> values.put(key.toString(), value.toString()));
    String[] parts = url.split("\\?", 2);
    base = parts[0];
    List<String> keys = Stream.of(known).map(property -> property.name).toList();
    refuseStrayPassword(base);
    boolean afterPassword = false;
    for (String pair : parts.length == 1 ? new String[0] : parts[1].split("&")) {
      boolean isPassword =
          pair.toLowerCase(Locale.ROOT).startsWith(DriverProperty.PASSWORD.key() + "=");
      if (!isPassword) {
        refuseStrayPassword(pair);
      }
      if (!pair.isEmpty()) {
        put(pair, keys, afterPassword);
      }
      afterPassword |= isPassword;
    }
  }

  /** The URL without its properties, which may hold a password. */
  public String base() {
    return base;
  }

  /** The value that the user gave; an empty one counts as none. */
  public Optional<String> given(String key) {
    return Optional.ofNullable(values.get(key)).filter(value -> !value.isBlank());
  }

  public int count(DriverProperty property) throws SQLException {
    String text = text(property);
    if (!text.matches("\\d{1,9}")) {
      throw invalid(property, "a whole number, 0 or more");
    }
    return Integer.parseInt(text);
  }

  public boolean flag(DriverProperty property) throws SQLException {
    if (!text(property).matches("(?i)true|false")) {
      throw invalid(property, "true or false");
    }
    return Boolean.parseBoolean(text(property));
  }

  public long millis(DriverProperty property) throws SQLException {
    Matcher matcher = DURATION.matcher(text(property).toLowerCase(Locale.ROOT));
    if (!matcher.matches()) {
      throw invalid(property, "a duration such as 500ms or 30s");
    }
    return Long.parseLong(matcher.group(1)) * requireNonNull(MILLIS.get(matcher.group(2)));
  }

  /** A duration in milliseconds, where a bare number counts seconds, as JDBC's timeouts do. */
  public long timeoutMillis(DriverProperty property) throws SQLException {
    return text(property).matches("\\d{1,9}")
        ? TimeUnit.SECONDS.toMillis(count(property))
        : millis(property);
  }

  private String text(DriverProperty property) {
    return given(property.key()).or(property::defaultValue).orElseThrow().strip();
  }

  private SQLException invalid(DriverProperty property, String requirement) {
    return SqlState.CANNOT_CONNECT.exception(
        "%s is '%s', but must be %s".formatted(property.key(), text(property), requirement));
  }

  /** It would be taken for a part of a name or value, which errors and metadata repeat. */
  private static void refuseStrayPassword(String part) throws SQLException {
    if (STRAY_PASSWORD.matcher(part).find()) {
      throw SqlState.CANNOT_CONNECT.exception(
          "The URL's password is misplaced. Write the properties as ?user=name&password=text");
    }
  }

  private void put(String pair, List<String> keys, boolean afterPassword) throws SQLException {
    String[] sides = pair.split("=", 2);
    String key = sides[0];
    if (keys.stream().noneMatch(key::equalsIgnoreCase)) {
      if (afterPassword) {
        throw SqlState.CANNOT_CONNECT.exception(
            "The URL has an unknown property after its password. In a password, write & as %26");
      }
      String nearest =
          Collections.min(keys, Comparator.comparingInt(known -> distance(key, known)));
      throw SqlState.CANNOT_CONNECT.exception(
          "The URL has the unknown property '%s'. Did you mean '%s'?".formatted(key, nearest));
    }
    if (sides.length == 1) {
      throw SqlState.CANNOT_CONNECT.exception(
          "The URL gives %s no value. Write %s=value".formatted(key, key));
    }
    try {
      // A plus means a space only in a form.
      values.put(key, URLDecoder.decode(sides[1].replace("+", "%2B"), StandardCharsets.UTF_8));
    } catch (IllegalArgumentException e) {
      throw SqlState.CANNOT_CONNECT.exception(
          "The value of " + key + " in the URL has a stray %. Write it as %25");
    }
  }

  private static int distance(String typed, String known) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(typed.toLowerCase(Locale.ROOT), known.toLowerCase(Locale.ROOT));
  }
}
