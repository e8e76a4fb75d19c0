package io.sluice.flink.client;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.messages.FlinkJobNotFoundException;
import org.apache.flink.runtime.rest.util.RestClientException;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Flink's REST client, with waits that end and failures that say what to do. */
final class Rest implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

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
      throw unavailable(Causes.of(e), e);
    }
  }

  /** Throws unless it is a job manager that answers. */
  void requireFlink() throws InterruptedException {
    if (find(client.getClusterOverview()).isEmpty()) {
      throw unavailable("what answers there is not Flink's REST API", null);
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
