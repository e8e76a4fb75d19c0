package io.sluice.gateway.embedded;

import io.sluice.core.spi.SluiceException;
import io.sluice.driver.connector.Connector;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.sql.JdbcConnection;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.driver.url.DriverProperty;
import io.sluice.gateway.engine.LocalEngine;
import io.sluice.gateway.settings.Setting;
import io.sluice.gateway.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Serves {@code jdbc:sluice:mem:name}. The connections with one name share an engine. */
public final class EmbeddedConnector implements Connector {
  /** An engine lives as long as the JVM, so that a pool may close all its connections. */
  private static final Map<String, EmbeddedChannel> ENGINES = new ConcurrentHashMap<>();

  @Override
  public String prefix() {
    return EMBEDDED_PREFIX;
  }

  @Override
  public Connection connect(String text, Properties properties) throws SQLException {
    ConnectionUrl url = new ConnectionUrl(text, properties, properties());
    return JdbcConnection.open(url, () -> channelFor(url));
  }

  @Override
  public DriverPropertyInfo[] properties() {
    Stream<DriverPropertyInfo> settings =
        Stream.of(Setting.values())
            .map(
                setting ->
                    DriverProperty.describe(
                        setting.property(),
                        setting.defaultValue().orElse(null),
                        setting.description()));
    return Stream.concat(DriverProperty.describeAll().stream(), settings)
        .toArray(DriverPropertyInfo[]::new);
  }

  private static Channel channelFor(ConnectionUrl url) throws SQLException {
    EmbeddedChannel channel;
    try {
      Settings settings = settingsOf(url);
      channel =
          ENGINES.computeIfAbsent(
              url.base(), name -> new EmbeddedChannel(LocalEngine.start(settings), settings));
    } catch (RuntimeException e) {
      throw SqlState.CANNOT_CONNECT.exception(Failures.of(e).message(), e);
    }
    for (Setting setting : Setting.values()) {
      Optional<String> given = url.given(setting.property());
      if (given.isPresent() && !given.equals(channel.settings().text(setting))) {
        throw SqlState.CANNOT_CONNECT.exception(
            "The engine %s is already running with another %s. Leave the property out, or use another name"
                .formatted(url.base(), setting.property()));
      }
    }
    return channel;
  }

  private static Settings settingsOf(ConnectionUrl url) {
    Settings settings = Settings.DEFAULTS;
    for (Setting setting : Setting.values()) {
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
}
