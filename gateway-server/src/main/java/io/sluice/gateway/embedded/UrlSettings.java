package io.sluice.gateway.embedded;

import com.google.common.collect.Streams;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.driver.url.DriverProperty;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An embedded engine's settings, as properties of its URL. The URL itself says where data goes. */
final class UrlSettings {
  private static final Set<Setting> ALL = EnumSet.complementOf(EnumSet.of(Setting.DATA_DIR));

  private static final String CLOCK = "clock";
  private static final String CONNECTORS = "connectors";
  private static final String LIFETIME = "lifetime";
  private static final Instant MANUAL_START = Instant.parse("2024-01-01T00:00:00Z");

  /** Taken for a part of the name, it would leave a test with real connectors. */
  private static final Pattern MISPLACED =
      Pattern.compile("(?i)[^\\w/\\\\.-](" + CLOCK + "|" + CONNECTORS + ")\\s*=");

  private UrlSettings() {}

  static DriverPropertyInfo[] properties() {
    Stream<DriverPropertyInfo> settings =
        ALL.stream()
            .map(
                setting ->
                    DriverProperty.describe(
                        setting.property(),
                        setting.defaultValue().orElse(null),
                        setting.description()));
    Stream<DriverPropertyInfo> ofTests =
        Stream.of(
            DriverProperty.describe(
                CLOCK,
                "system",
                "With manual, or a time to start at, only ADVANCE CLOCK moves the engine's clock."),
            DriverProperty.describe(
                CONNECTORS,
                "real",
                "With memory, INSERT replaces each source and lookup table, and SELECT reads each"
                    + " sink."),
            DriverProperty.describe(
                LIFETIME,
                "jvm",
                "With connections the engine stops with its last connection, as that of a directory"
                    + " does by default."));
    return Streams.concat(DriverProperty.describeAll().stream(), settings, ofTests)
        .toArray(DriverPropertyInfo[]::new);
  }

  static Settings of(ConnectionUrl url) {
    if (MISPLACED.matcher(url.base()).find()) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "The URL's properties are misplaced. Write them as ?clock=manual&connectors=memory");
    }
    Settings settings = Settings.DEFAULTS;
    OptionalLong start = clockStart(url);
    settings = start.isPresent() ? settings.withManualClock(start.getAsLong()) : settings;
    settings = replacesConnectors(url) ? settings.withConnectorsReplaced() : settings;
    for (Setting setting : ALL) {
      Optional<String> given = url.given(setting.property());
      try {
        settings = given.isPresent() ? settings.with(setting, given.get()) : settings;
      } catch (SluiceException e) {
        throw new SluiceException(
            e.code(), e.getMessage().replace(setting.flag(), setting.property()), e);
      }
    }
    return settings;
  }

  /**
   * An engine in memory lives as long as the JVM, so that a pool may close all its connections. By
   * default that of a directory does not, nor that of a unit test, so that the next test begins
   * afresh.
   */
  static boolean outlivesConnections(ConnectionUrl url, Settings settings) {
    boolean isBrief =
        settings.text(Setting.DATA_DIR).isPresent()
            || settings.clockStart().isPresent()
            || settings.replacesConnectors();
    String text = url.given(LIFETIME).orElse(isBrief ? "connections" : "jvm").strip();
    if (!text.matches("(?i)jvm|connections")) {
      throw refuse(LIFETIME, text, "jvm or connections");
    }
    return text.equalsIgnoreCase("jvm");
  }

  /** Refuses a URL that asks for other settings than its engine is running with. */
  static void requireSame(ConnectionUrl url, Settings running, boolean outlives)
      throws SQLException {
    requireSame(url, LIFETIME, outlivesConnections(url, running) == outlives);
    for (Setting setting : ALL) {
      requireSame(
          url, setting.property(), url.given(setting.property()).equals(running.text(setting)));
    }
    requireSame(url, CLOCK, clockStart(url).equals(running.clockStart()));
    requireSame(url, CONNECTORS, replacesConnectors(url) == running.replacesConnectors());
  }

  private static void requireSame(ConnectionUrl url, String property, boolean isSame)
      throws SQLException {
    if (!isSame && url.given(property).isPresent()) {
      throw SqlState.CANNOT_CONNECT.exception(
          "The engine %s is already running with another %s. Leave the property out, or use another name"
              .formatted(url.base(), property));
    }
  }

  private static OptionalLong clockStart(ConnectionUrl url) {
    String text = url.given(CLOCK).orElse("system").strip();
    if (text.equalsIgnoreCase("system")) {
      return OptionalLong.empty();
    }
    String requirement = "system, manual, or a time such as " + MANUAL_START;
    try {
      long start =
          (text.equalsIgnoreCase("manual") ? MANUAL_START : Instant.parse(text)).toEpochMilli();
      if (!Times.isDatetime(start)) {
        throw refuse(CLOCK, text, "within the range of a DATETIME");
      }
      return OptionalLong.of(start);
    } catch (DateTimeParseException | ArithmeticException e) {
      throw refuse(CLOCK, text, requirement);
    }
  }

  private static boolean replacesConnectors(ConnectionUrl url) {
    String text = url.given(CONNECTORS).orElse("real").strip();
    if (!text.matches("(?i)real|memory")) {
      throw refuse(CONNECTORS, text, "real or memory");
    }
    return text.equalsIgnoreCase("memory");
  }

  private static SluiceException refuse(String property, String text, String requirement) {
    return new SluiceException(
        ErrorCode.INVALID_VALUE,
        "%s is '%s', but must be %s".formatted(property, text, requirement));
  }
}
