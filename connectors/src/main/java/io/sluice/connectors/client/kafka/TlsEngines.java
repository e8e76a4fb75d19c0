package io.sluice.connectors.client.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.ConnectorSettings;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.tls.Tls;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.jspecify.annotations.Nullable;

/** Lets a Kafka client use the same TLS set-up as every other connection. Kafka creates it. */
public final class TlsEngines implements SslEngineFactory {
  private static final String KEY_PREFIX = "sluice.tls.key.";
  private static final String DIRECTORY = "sluice.tls.directory";

  private @Nullable SSLContext context;

  /** Holds only what has a form as text, since Flink's connector passes on nothing else. */
  static Map<String, Object> properties(Options options, Environment environment) {
    Map<String, Object> properties = new HashMap<>();
    properties.put(SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG, TlsEngines.class);
    properties.put(DIRECTORY, environment.configDirectory().map(Path::toString).orElse(""));
    options
        .given()
        .forEach(
            (key, text) -> {
              if (Tls.OPTIONS.stream().anyMatch(option -> option.isNamed(key))) {
                properties.put(KEY_PREFIX + key, text);
              }
            });
    return properties;
  }

  @Override
  public void configure(Map<String, ?> properties) {
    List<Map.Entry<String, String>> keys =
        Tls.OPTIONS.stream()
            .map(option -> option.name())
            .filter(key -> properties.containsKey(KEY_PREFIX + key))
            .map(key -> Map.entry(key, String.valueOf(properties.get(KEY_PREFIX + key))))
            .toList();
    Optional<Path> directory = Optional.of(Path.of(String.valueOf(properties.get(DIRECTORY))));
    context =
        new Tls(
                Options.of(keys, Tls.OPTIONS),
                new ConnectorSettings(
                    Optional.empty(), directory, Optional.empty(), Optional.empty(), 0, 0))
            .newContext();
  }

  @Override
  public SSLEngine createClientSslEngine(String host, int port, String identification) {
    SSLEngine engine = requireNonNull(context).createSSLEngine(host, port);
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(identification);
    engine.setSSLParameters(parameters);
    return engine;
  }

  @Override
  public SSLEngine createServerSslEngine(String host, int port) {
    throw new UnsupportedOperationException("Sluice is only a client of Kafka");
  }

  @Override
  public boolean shouldBeRebuilt(Map<String, Object> properties) {
    return false;
  }

  @Override
  public Set<String> reconfigurableConfigs() {
    return Set.of();
  }

  @Override
  public @Nullable KeyStore keystore() {
    return null;
  }

  @Override
  public @Nullable KeyStore truststore() {
    return null;
  }

  @Override
  public void close() {}
}
