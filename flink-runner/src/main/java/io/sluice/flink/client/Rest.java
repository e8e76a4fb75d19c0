package io.sluice.flink.client;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.messages.FlinkJobNotFoundException;
import org.apache.flink.runtime.rest.messages.DashboardConfiguration;
import org.apache.flink.runtime.rest.messages.DashboardConfigurationHeaders;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.util.RestClientException;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonParseException;
import org.apache.flink.shaded.netty4.io.netty.handler.ssl.NotSslRecordException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;

/** Flink's REST client, with waits that end and failures that say what to do. */
final class Rest implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** The client is of the last. {@code .ci/flink-distribution} tests the first. */
  private static final List<String> RELEASES = List.of("2.2", "2.3");

  private static final String NOT_FLINK = "what answers there is not Flink's REST API";

  final RestClusterClient<String> client;

  private final URI url;

  Rest(FlinkSettings settings) {
    this.url = settings.connection().url();
    Configuration configuration = settings.ofClient();
    try {
      this.client = new RestClusterClient<>(configuration, "sluice");
    } catch (Exception e) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "Flink's client for %s cannot be set up; check the connection's FLINK_CONF_DIR: %s"
              .formatted(url, Causes.of(e)),
          e);
    }
  }

  /** Nothing if the cluster does not have what was asked about. */
  <T> Optional<T> find(CompletableFuture<T> request) throws InterruptedException {
    return find(request, PATIENCE);
  }

  <T> Optional<T> find(CompletableFuture<T> request, Duration patience)
      throws InterruptedException {
    try {
      return Optional.of(request.get(patience.toMillis(), TimeUnit.MILLISECONDS));
    } catch (TimeoutException e) {
      throw unavailable(
          "it did not answer within " + Units.DURATION.format(patience.toMillis()), e);
    } catch (ExecutionException e) {
      int status =
          ExceptionUtils.findThrowable(e, RestClientException.class)
              .map(answer -> answer.getHttpResponseStatus().code())
              .orElse(0);
      // Some of Flink's handlers take an unknown job for an internal error.
      if (status == HttpURLConnection.HTTP_NOT_FOUND
          || ExceptionUtils.findThrowableWithMessage(e, FlinkJobNotFoundException.class.getName())
              .isPresent()) {
        return Optional.empty();
      }
      if (status == HttpURLConnection.HTTP_BAD_REQUEST) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "Flink at %s refuses: %s".formatted(url, Causes.of(e)),
            e);
      }
      // The client looks for the class of a failure on the system class path, not in a plug-in.
      if (ExceptionUtils.findThrowable(e, ClassNotFoundException.class)
          .filter(absent -> SerializedThrowable.class.getName().equals(absent.getMessage()))
          .isPresent()) {
        throw new SluiceException(
            ErrorCode.SOURCE_UNAVAILABLE,
            "Flink at %s reports a failure; see the job manager's log".formatted(url),
            e);
      }
      throw unavailable(explain(e), e);
    }
  }

  private static String explain(ExecutionException failure) {
    if (ExceptionUtils.findThrowable(failure, NotSslRecordException.class).isPresent()) {
      return "it answers without TLS";
    }
    return ExceptionUtils.findThrowable(failure, JsonParseException.class).isPresent()
        ? NOT_FLINK
        : Causes.of(failure);
  }

  DashboardConfiguration configuration() throws InterruptedException {
    return find(client.sendRequest(
            DashboardConfigurationHeaders.getInstance(),
            EmptyMessageParameters.getInstance(),
            EmptyRequestBody.getInstance()))
        .orElseThrow(() -> unavailable(NOT_FLINK, null));
  }

  /** A job is sent as serialized objects of Flink, which not every release can read. */
  void requireKnownRelease() throws InterruptedException {
    String version = configuration().getFlinkVersion();
    if (RELEASES.stream()
        .noneMatch(release -> version.matches(Pattern.quote(release) + "(\\D.*)?"))) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The cluster at %s runs Flink %s, and sluice-flink.jar is for Flink %s; use a cluster of such a release"
              .formatted(url, version, String.join(" or ", RELEASES)));
    }
  }

  /** Throws unless it is a job manager that answers. */
  void requireFlink() throws InterruptedException {
    if (find(client.getClusterOverview()).isEmpty()) {
      throw unavailable(NOT_FLINK, null);
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private SluiceException unavailable(String cause, @Nullable Exception e) {
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE,
        "Cannot reach Flink at %s: %s; start it, or check the URL of the connection"
            .formatted(url, cause),
        e);
  }
}
