package io.sluice.connectors.kafka;

import static java.util.Objects.requireNonNull;

import java.security.KeyStore;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.jspecify.annotations.Nullable;

/** Lets a Kafka client use the same TLS set-up as every other connection. Kafka creates it. */
public final class TlsEngines implements SslEngineFactory {
  private static final String CONTEXT = "sluice.tls.context";

  private @Nullable SSLContext context;

  static Map<String, Object> properties(SSLContext context) {
    return Map.of(SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG, TlsEngines.class, CONTEXT, context);
  }

  @Override
  public void configure(Map<String, ?> properties) {
    context = (SSLContext) properties.get(CONTEXT);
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
