package io.sluice.connectors.sink.http;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.support.PayloadWriter;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.ByteArrayOutputStream;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Posts payloads one after another, so that they arrive in order. */
final class Poster implements PayloadWriter.Transport {
  private static final Set<Integer> PASSING = Set.of(408, 425, 429);

  /** These say that no row would be taken, so dropping this one would mend nothing. */
  private static final Set<Integer> MISCONFIGURED = Set.of(401, 402, 403, 404, 405, 407, 410, 415);

  private static final int SHOWN_OF_ANSWER = 200;

  private final HttpEndpoint endpoint;
  private final String contentType;
  private @Nullable HttpClient client;

  // A retry goes on where the last try stopped, or a server that limits its rate would never let a
  // long list through.
  private final List<byte[]> answered = new ArrayList<>();
  private final List<String> refusals = new ArrayList<>();

  Poster(HttpEndpoint endpoint, String contentType) {
    this.endpoint = endpoint;
    this.contentType = contentType;
  }

  @Override
  public List<String> send(List<byte[]> payloads) throws InterruptedException {
    if (!continuesLastTry(payloads)) {
      forgetLastTry();
    }
    HttpRequest.Builder request = endpoint.newRequest(contentType);
    for (byte[] payload : payloads.subList(answered.size(), payloads.size())) {
      post(request.POST(HttpRequest.BodyPublishers.ofByteArray(payload)).build());
      answered.add(payload);
    }
    List<String> reasons = List.copyOf(refusals);
    forgetLastTry();
    return reasons;
  }

  private boolean continuesLastTry(List<byte[]> payloads) {
    return answered.size() < payloads.size()
        && IntStream.range(0, answered.size())
            .allMatch(i -> Arrays.equals(answered.get(i), payloads.get(i)));
  }

  private void forgetLastTry() {
    answered.clear();
    refusals.clear();
  }

  private void post(HttpRequest request) throws InterruptedException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int status = exchange(request, body);
    if (status / 100 == 2) {
      return;
    }
    String text = body.toString(StandardCharsets.UTF_8).replaceAll("[\\s\\p{Cntrl}]+", " ").strip();
    if (body.size() == SHOWN_OF_ANSWER) {
      // A secret that the server repeats would not be recognised by a part of it.
      text = text.replaceFirst("[\\p{L}\\p{N}%]*$", "...");
    }
    String answer = endpoint + " answered " + status + (text.isEmpty() ? "" : " (" + text + ")");
    if (status >= 500 || PASSING.contains(status)) {
      throw new SluiceException(ErrorCode.SOURCE_UNAVAILABLE, answer);
    }
    if (status < 400) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          answer + ", and a sink follows no redirect; give the final URL in DATASOURCE");
    }
    if (MISCONFIGURED.contains(status)) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, answer + "; check DATASOURCE, FORMAT and the login");
    }
    refusals.add(answer + " to a row");
  }

  private int exchange(HttpRequest request, ByteArrayOutputStream body)
      throws InterruptedException {
    if (client == null) {
      client = endpoint.newClient();
    }
    // A request's own timeout does not cover an answer that never ends.
    Future<HttpResponse<Void>> response =
        client.sendAsync(
            request,
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                part ->
                    part.ifPresent(
                        bytes ->
                            body.write(
                                bytes, 0, Math.min(bytes.length, SHOWN_OF_ANSWER - body.size())))));
    try {
      return response.get(endpoint.timeout().toMillis(), TimeUnit.MILLISECONDS).statusCode();
    } catch (TimeoutException e) {
      throw unavailable("it did not answer within TIMEOUT");
    } catch (ExecutionException e) {
      throw unavailable(explain(requireNonNull(e.getCause())));
    } finally {
      response.cancel(true);
    }
  }

  private String explain(Throwable failure) {
    if (failure instanceof SSLException) {
      // The next try reads the certificates anew.
      client = null;
      return "TLS failed (%s); check ROOT_CA_PATH, CERTIFICATION_PATH and the host's name"
          .formatted(failure.getMessage());
    }
    if (failure instanceof HttpTimeoutException) {
      return "it did not take the connection within TIMEOUT";
    }
    if (failure instanceof ConnectException) {
      return "the connection was refused, or the host is unknown";
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  private SluiceException unavailable(String reason) {
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE, "Cannot post to " + endpoint + ": " + reason);
  }

  @Override
  public void close() {
    // A client ends its threads and connections once nothing refers to it.
    client = null;
  }
}
