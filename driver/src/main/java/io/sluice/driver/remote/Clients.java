package io.sluice.driver.remote;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Protocol;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.Timeout;

/**
 * The HTTP clients. Connections that trust the same certificates share one, so that sockets follow
 * the calls in flight and not the connections.
 */
final class Clients {
  static final CloseableHttpClient PLAIN =
      newClient(
          (socket, target, port, attachment, context) -> {
            throw new SSLException("This client is for plain HTTP");
          });

  /** No certificates stand for those that the JVM trusts. */
  private static final Map<List<Certificate>, SSLContext> CONTEXTS = new HashMap<>();

  private static final Map<SSLContext, CloseableHttpClient> SECURE = new HashMap<>();

  private Clients() {}

  /** Trusts only the file's certificates, if it is given. */
  static synchronized SSLContext context(Optional<String> pemFile) throws SQLException {
    List<Certificate> trusted = pemFile.isPresent() ? certificates(pemFile.get()) : List.of();
    SSLContext context = CONTEXTS.get(trusted);
    if (context == null) {
      context = contextTrusting(trusted);
      CONTEXTS.put(trusted, context);
    }
    return context;
  }

  static synchronized CloseableHttpClient secure(SSLContext context) {
    return SECURE.computeIfAbsent(context, trust -> newClient(checkingNames(trust)));
  }

  static TlsSocketStrategy checkingNames(SSLContext trust) {
    return new DefaultClientTlsStrategy(trust, HostnameVerificationPolicy.BOTH, null);
  }

  private static List<Certificate> certificates(String file) throws SQLException {
    try (InputStream input = new FileInputStream(file)) {
      List<Certificate> found =
          List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(input));
      if (!found.isEmpty()) {
        return found;
      }
    } catch (IOException | GeneralSecurityException e) {
      throw SqlState.CANNOT_CONNECT.exception(
          "sslRootCert must name a PEM file of certificates: " + e.getMessage(), e);
    }
    throw SqlState.CANNOT_CONNECT.exception(
        "sslRootCert names a file with no certificate: " + file);
  }

  private static SSLContext contextTrusting(List<Certificate> trusted) throws SQLException {
    try {
      if (trusted.isEmpty()) {
        return SSLContext.getDefault();
      }
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate : trusted) {
        store.setCertificateEntry("root" + store.size(), certificate);
      }
      return SSLContexts.custom().loadTrustMaterial(store, null).build();
    } catch (IOException | GeneralSecurityException e) {
      throw SqlState.CANNOT_CONNECT.exception("TLS cannot be set up: " + e.getMessage(), e);
    }
  }

  private static CloseableHttpClient newClient(TlsSocketStrategy tls) {
    Timeout silence = Timeout.ofMilliseconds(2 * Protocol.POLL_MILLIS);
    return HttpClients.createMinimal(
        PoolingHttpClientConnectionManagerBuilder.create()
            .setTlsSocketStrategy(tls)
            // Each caller has one request in flight, and none may wait behind another's long poll.
            .setMaxConnTotal(Integer.MAX_VALUE)
            .setMaxConnPerRoute(Integer.MAX_VALUE)
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(silence)
                    .setSocketTimeout(silence)
                    .build())
            .build());
  }
}
