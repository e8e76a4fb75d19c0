package io.sluice.connectors.registry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** One request at a time to a registry's REST API. Requests are rare, so no connection is kept. */
record RegistryHttp(RegistryOptions options) {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int LARGEST_ANSWER = 4 << 20;
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";

  /** The body is missing if it is not JSON. */
  record Answer(int status, JsonNode body) {
    /** The registry's own code, which tells its 404 from that of a proxy or of a wrong URL. */
    int errorCode() {
      return body.path("error_code").asInt();
    }
  }

  /**
   * A GET, or with a body a POST.
   *
   * @throws SluiceException with {@code SOURCE_UNAVAILABLE} if there is no answer
   */
  Answer ask(String path, @Nullable JsonNode body) throws InterruptedException {
    HttpUriRequestBase request =
        new HttpUriRequestBase(body == null ? "GET" : "POST", URI.create(options.url() + path));
    request.setHeader("Accept", MEDIA_TYPE + ", application/json");
    if (body != null) {
      request.setEntity(
          new ByteArrayEntity(
              body.toString().getBytes(StandardCharsets.UTF_8), ContentType.create(MEDIA_TYPE)));
    }
    // A blocked socket answers no interrupt, and its timeout does not end an answer that trickles.
    FutureTask<Answer> exchange = new FutureTask<>(() -> exchange(request));
    Daemons.newThread("schema registry", exchange).start();
    try {
      return exchange.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw unavailable("it did not answer within " + TIMEOUT.toSeconds() + " s");
    } catch (ExecutionException e) {
      throw unavailable(explain(Objects.requireNonNullElse(e.getCause(), e)));
    } finally {
      request.cancel();
    }
  }

  /**
   * For an answer that says nothing of the schema. Its text may quote the login, so is not shown.
   */
  SluiceException unexpected(Answer answer) {
    int status = answer.status();
    if (status == 401 || status == 403) {
      return unavailable(
          "it refused the login or the request (%d); check SCHEMA_REGISTRY_USERNAME and SCHEMA_REGISTRY_PASSWORD"
              .formatted(status));
    }
    return unavailable(
        status >= 500 || status == 408 || status == 429
            ? "it answered " + status
            : "its answer (%d) is not a schema registry's; check SCHEMA_REGISTRY_URL"
                .formatted(status));
  }

  private Answer exchange(HttpUriRequestBase request) throws IOException {
    options.authorization().ifPresent(login -> request.setHeader("Authorization", login));
    try (CloseableHttpClient client =
        HttpClients.custom()
            .setConnectionManager(
                PoolingHttpClientConnectionManagerBuilder.create()
                    // The check of the host's name is then the trust manager's, as for other TLS.
                    .setTlsSocketStrategy(
                        new DefaultClientTlsStrategy(
                            options.tls(), HostnameVerificationPolicy.BUILTIN, null))
                    .setDefaultConnectionConfig(
                        ConnectionConfig.custom()
                            .setConnectTimeout(Timeout.of(TIMEOUT))
                            .setSocketTimeout(Timeout.of(TIMEOUT))
                            .build())
                    .build())
            .disableRedirectHandling()
            .disableAutomaticRetries()
            .disableContentCompression()
            .build()) {
      return client.execute(request, RegistryHttp::read);
    }
  }

  private static Answer read(ClassicHttpResponse response) throws IOException {
    byte[] body =
        response.getEntity() == null
            ? new byte[0]
            : response.getEntity().getContent().readNBytes(LARGEST_ANSWER + 1);
    if (body.length > LARGEST_ANSWER) {
      throw new IOException("its answer is larger than " + Units.SIZE.format(LARGEST_ANSWER));
    }
    try {
      return new Answer(response.getCode(), JSON.readTree(body));
    } catch (JsonProcessingException e) {
      return new Answer(response.getCode(), MissingNode.getInstance());
    }
  }

  private static String explain(Throwable failure) {
    if (failure instanceof SSLException) {
      return "TLS failed (%s); check SCHEMA_REGISTRY_ROOT_CA_PATH and the host's name"
          .formatted(failure.getMessage());
    }
    if (failure instanceof ConnectException || failure instanceof UnknownHostException) {
      return "the connection was refused, or the host is unknown";
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  private SluiceException unavailable(String reason) {
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE,
        "Cannot use the schema registry %s: %s"
            .formatted(Addresses.mask(options.url().toString()), reason));
  }
}
