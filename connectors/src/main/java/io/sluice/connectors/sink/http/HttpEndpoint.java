package io.sluice.connectors.sink.http;

import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.tls.Tls;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/** How to reach and log in to a server. The URL is that of any row. */
record HttpEndpoint(URI url, Duration timeout, Options options, Environment environment) {
  /** A connection that was idle for longer is tested before it is used. */
  private static final TimeValue TRUSTED_IDLE = TimeValue.ofMilliseconds(100);

  /** Apache's, since the JDK's client takes no host with an underscore. */
  CloseableHttpClient newClient() {
    SSLContext tls =
        Tls.isConfigured(options)
            ? new Tls(options, environment).newContext()
            : SSLContexts.createSystemDefault();
    // The JDK's check of a certificate's name refuses such a host too.
    boolean suitsJdk = url.getHost() != null;
    return HttpClients.custom()
        .setConnectionManager(
            PoolingHttpClientConnectionManagerBuilder.create()
                .setTlsSocketStrategy(
                    suitsJdk || Tls.skipsVerification(options)
                        ? new DefaultClientTlsStrategy(
                            tls, HostnameVerificationPolicy.BUILTIN, null)
                        : new DefaultClientTlsStrategy(
                            tls, HostnameVerificationPolicy.CLIENT, new DefaultHostnameVerifier()))
                .setDefaultConnectionConfig(
                    ConnectionConfig.custom()
                        .setConnectTimeout(Timeout.of(timeout))
                        .setSocketTimeout(Timeout.of(timeout))
                        .setValidateAfterInactivity(TRUSTED_IDLE)
                        .build())
                .build())
        .setProxy(proxy().orElse(null))
        .setDefaultRequestConfig(
            RequestConfig.custom()
                .setProtocolUpgradeEnabled(false)
                .setAuthenticationEnabled(false)
                .build())
        .setUserAgent("Sluice")
        .disableRedirectHandling()
        .disableAutomaticRetries()
        .disableCookieManagement()
        .disableContentCompression()
        .build();
  }

  /** The one that the JVM's settings name. They are asked with a host that they can parse. */
  private Optional<HttpHost> proxy() {
    URI asked = URI.create(url.getScheme() + "://" + url.getRawAuthority().replace('_', 'x'));
    return Stream.ofNullable(ProxySelector.getDefault())
        .flatMap(selector -> selector.select(asked).stream())
        .limit(1)
        .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
        .map(proxy -> (InetSocketAddress) proxy.address())
        .map(address -> new HttpHost(address.getHostString(), address.getPort()))
        .findFirst();
  }

  @Override
  public String toString() {
    return Addresses.mask(url.toString());
  }
}
