package io.sluice.connectors.sink.http;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/** Sends one request at a time, each within the timeout. For one thread at a time. */
final class Exchanges implements AutoCloseable {
  private static final int SHOWN_OF_ANSWER = 200;
  private static final long IDLE_SECONDS = 5;
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

  /**
   * What a server said.
   *
   * @param text the beginning of its body, on one line
   * @param pause what its Retry-After asks for, or zero
   */
  record Answer(int status, String text, Duration pause) {}

  private final HttpEndpoint endpoint;

  /**
   * A socket ignores an interrupt, and its timeout an answer that never ends, so the caller only
   * waits.
   */
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> Daemons.newThread("http writer", task));

  private @Nullable CloseableHttpClient client;

  Exchanges(HttpEndpoint endpoint) {
    this.endpoint = endpoint;
  }

  Answer send(HttpUriRequestBase request) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (client == null) {
      client = endpoint.newClient();
    }
    CloseableHttpClient sender = client;
    Future<Answer> answer = thread.submit(() -> sender.execute(request, Exchanges::read));
    try {
      return answer.get(endpoint.timeout().toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw unavailable("it did not answer within TIMEOUT");
    } catch (ExecutionException e) {
      throw unavailable(explain(requireNonNull(e.getCause())));
    } finally {
      if (answer.cancel(false)) {
        request.cancel();
      }
    }
  }

  @Override
  public void close() {
    thread.shutdown();
    closeClient();
  }

  private static Answer read(ClassicHttpResponse response) throws IOException {
    byte[] body =
        response.getEntity() == null
            ? new byte[0]
            : response.getEntity().getContent().readNBytes(SHOWN_OF_ANSWER);
    String text =
        new String(body, StandardCharsets.UTF_8).replaceAll("[\\s\\p{Cntrl}]+", " ").strip();
    if (body.length == SHOWN_OF_ANSWER) {
      // A secret that the server repeats would not be recognised by a part of it.
      text = text.replaceFirst("[\\p{L}\\p{N}%]*$", "...");
    }
    Duration pause = pauseOf(response);
    return new Answer(
        response.getCode(), text, pause.compareTo(LONGEST_PAUSE) > 0 ? LONGEST_PAUSE : pause);
  }

  /** A date counts from the server's own, as its clock may differ. */
  private static Duration pauseOf(ClassicHttpResponse response) {
    Header header = response.getFirstHeader("Retry-After");
    String value = header == null ? "" : header.getValue().strip();
    if (value.matches("\\d+")) {
      return value.length() > 9 ? LONGEST_PAUSE : Duration.ofSeconds(Long.parseLong(value));
    }
    Instant until = value.isEmpty() ? null : DateUtils.parseStandardDate(value);
    if (until == null) {
      return Duration.ZERO;
    }
    Instant now =
        Objects.requireNonNullElse(
            DateUtils.parseStandardDate(response, "Date"),
            Instant.ofEpochMilli(WallClock.SYSTEM.millis()));
    return until.isAfter(now) ? Duration.between(now, until) : Duration.ZERO;
  }

  private String explain(Throwable failure) {
    if (failure instanceof SSLException) {
      // The next try reads the certificates anew.
      closeClient();
      return "TLS failed (%s); check ROOT_CA_PATH, CERTIFICATION_PATH and the host's name"
          .formatted(failure.getMessage());
    }
    if (failure instanceof SocketTimeoutException) {
      return "it did not answer within TIMEOUT";
    }
    if (failure instanceof ConnectException || failure instanceof UnknownHostException) {
      return "the connection was refused, or the host is unknown";
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  private void closeClient() {
    if (client != null) {
      client.close(CloseMode.IMMEDIATE);
      client = null;
    }
  }

  private SluiceException unavailable(String reason) {
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE, "Cannot post to " + endpoint + ": " + reason);
  }
}
