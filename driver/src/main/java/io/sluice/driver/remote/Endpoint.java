package io.sluice.driver.remote;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.driver.url.DriverProperty;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.HttpHost;

/**
 * A gateway, and how to reach it and log in to it.
 *
 * @param authorization the value of the header, if a user is given
 */
record Endpoint(
    HttpHost host,
    Optional<SSLContext> tls,
    CloseableHttpClient client,
    Optional<String> authorization) {
  static Endpoint of(String host, int port, ConnectionUrl url) throws SQLException {
    Optional<String> trusted = url.given(DriverProperty.SSL_ROOT_CERT.key());
    boolean tls =
        url.given(DriverProperty.SSL.key()).isPresent()
            ? url.flag(DriverProperty.SSL)
            : trusted.isPresent();
    if (trusted.isPresent() && !tls) {
      throw SqlState.CANNOT_CONNECT.exception(
          "sslRootCert is given, but ssl is false. Drop one of them");
    }
    String password = url.given(DriverProperty.PASSWORD.key()).orElse("");
    Optional<SSLContext> context = tls ? Optional.of(Clients.context(trusted)) : Optional.empty();
    return new Endpoint(
        new HttpHost(tls ? "https" : "http", host, port),
        context,
        context.map(Clients::secure).orElse(Clients.PLAIN),
        url.given(DriverProperty.USER.key()).map(user -> basic(user, password)));
  }

  /** Without the login. */
  @Override
  public String toString() {
    return host.toHostString();
  }

  private static String basic(String user, String password) {
    return "Basic "
        + Base64.getEncoder()
            .encodeToString((user + ":" + password).getBytes(StandardCharsets.UTF_8));
  }
}
