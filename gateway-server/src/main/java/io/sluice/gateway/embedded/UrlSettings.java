package io.sluice.gateway.embedded;

import io.sluice.core.spi.SluiceException;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.driver.url.DriverProperty;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** An embedded engine's settings, as properties of its URL. The URL itself says where data goes. */
final class UrlSettings {
  private static final Set<Setting> ALL = EnumSet.complementOf(EnumSet.of(Setting.DATA_DIR));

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
    return Stream.concat(DriverProperty.describeAll().stream(), settings)
        .toArray(DriverPropertyInfo[]::new);
  }

  static Settings of(ConnectionUrl url) {
    Settings settings = Settings.DEFAULTS;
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

  /** Refuses a URL that asks for other settings than its engine is running with. */
  static void requireSame(ConnectionUrl url, Settings running) throws SQLException {
    for (Setting setting : ALL) {
      Optional<String> given = url.given(setting.property());
      if (given.isPresent() && !given.equals(running.text(setting))) {
        throw SqlState.CANNOT_CONNECT.exception(
            "The engine %s is already running with another %s. Leave the property out, or use another name"
                .formatted(url.base(), setting.property()));
      }
    }
  }
}
