package io.sluice.connectors.sink.http;

import io.sluice.connectors.support.Login;
import io.sluice.connectors.support.Payload;
import io.sluice.connectors.support.PayloadWriter;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import io.sluice.core.time.WallClock;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/** Sends payloads one request after another, so that they arrive in order. */
final class Poster implements PayloadWriter.Transport<Requests.Address> {
  private static final Set<Integer> PASSING = Set.of(408, 425, 429);

  /** These say that no row would be taken, so dropping this one would mend nothing. */
  private static final Set<Integer> MISCONFIGURED = Set.of(401, 402, 403, 404, 405, 407, 410, 415);

  /** Where rows have paths of their own, these are about one of them. */
  private static final Set<Integer> NOT_THERE = Set.of(404, 410);

  private final HttpEndpoint endpoint;
  private final Requests requests;
  private final String contentType;
  private final Exchanges exchanges;

  // A retry goes on where the last try stopped, or a server that limits its rate would never let a
  // long list through.
  private List<Payload<Requests.Address>> attempted = List.of();
  private final Deque<List<Payload<Requests.Address>>> unanswered = new ArrayDeque<>();
  private final List<String> refusals = new ArrayList<>();

  // Until when the server has asked to be left alone, on the monotonic clock, and in which words.
  private long pausedUntil = Long.MIN_VALUE;
  private String pausedBy = "";

  Poster(HttpEndpoint endpoint, Requests requests, String contentType) {
    this.endpoint = endpoint;
    this.requests = requests;
    this.contentType = contentType;
    this.exchanges = new Exchanges(endpoint);
  }

  @Override
  public List<String> send(List<Payload<Requests.Address>> payloads) throws InterruptedException {
    if (WallClock.SYSTEM.monotonic() < pausedUntil) {
      throw new SluiceException(ErrorCode.SOURCE_UNAVAILABLE, pausedBy);
    }
    if (!payloads.equals(attempted)) {
      attempted = payloads;
      refusals.clear();
      divide(payloads);
    }
    while (!unanswered.isEmpty()) {
      List<Payload<Requests.Address>> rows = unanswered.element();
      Optional<String> refusal = post(rows);
      unanswered.remove();
      if (refusal.isPresent() && rows.size() > 1) {
        // One bad row must not cost the others of its batch.
        unanswered.push(rows.subList(rows.size() / 2, rows.size()));
        unanswered.push(rows.subList(0, rows.size() / 2));
      } else {
        refusal.ifPresent(refusals::add);
      }
    }
    attempted = List.of();
    return List.copyOf(refusals);
  }

  @Override
  public OptionalInt rowsPerWrite() {
    return OptionalInt.of(requests.rowsEach());
  }

  @Override
  public Duration linger() {
    return requests.linger();
  }

  @Override
  public void close() {
    exchanges.close();
  }

  /** A batch has rows of one address, in their order. */
  private void divide(List<Payload<Requests.Address>> payloads) {
    unanswered.clear();
    int most = requests.rowsEach();
    Map<Requests.Address, List<Payload<Requests.Address>>> open = new HashMap<>();
    for (Payload<Requests.Address> payload : payloads) {
      List<Payload<Requests.Address>> batch = open.get(payload.address());
      if (batch == null || batch.size() == most) {
        batch = new ArrayList<>();
        open.put(payload.address(), batch);
        unanswered.add(batch);
      }
      batch.add(payload);
    }
  }

  /** Gives the refusal if the server can never take these rows together. */
  private Optional<String> post(List<Payload<Requests.Address>> rows) throws InterruptedException {
    Exchanges.Answer answer = exchanges.send(request(rows));
    int status = answer.status();
    if (status / 100 == 2) {
      return Optional.empty();
    }
    String said =
        endpoint
            + " answered "
            + status
            + (answer.text().isEmpty() ? "" : " (" + answer.text() + ")");
    if (!answer.pause().isZero() && status >= 400) {
      pausedUntil = WallClock.SYSTEM.monotonic() + answer.pause().toMillis();
      pausedBy =
          said + ", and asked for a pause of " + Units.DURATION.format(answer.pause().toMillis());
      throw new SluiceException(ErrorCode.SOURCE_UNAVAILABLE, pausedBy);
    }
    if (status >= 500 || PASSING.contains(status)) {
      throw new SluiceException(ErrorCode.SOURCE_UNAVAILABLE, said);
    }
    if (status < 400) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          said + ", and a sink follows no redirect; give the final URL in DATASOURCE");
    }
    if (MISCONFIGURED.contains(status) && (requests.hasOnePath() || !NOT_THERE.contains(status))) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, said + "; check DATASOURCE, METHOD, FORMAT and the login");
    }
    return Optional.of(said + " to a row");
  }

  private HttpUriRequestBase request(List<Payload<Requests.Address>> rows) {
    Requests.Address address = rows.get(0).address();
    HttpUriRequestBase request =
        new HttpUriRequestBase(
            requests.method().name(), URI.create(URI.create(address.url()).toASCIIString()));
    if (requests.hasBody()) {
      request.setHeader("Content-Type", contentType);
      request.setEntity(new ByteArrayEntity(requests.body(rows, contentType), null));
    }
    Login.httpAuthorization(endpoint.options(), endpoint.environment())
        .ifPresent(login -> request.setHeader("Authorization", login));
    List<String> names = requests.headerNames();
    for (int header = 0; header < names.size(); header++) {
      request.setHeader(names.get(header), address.headers().get(header));
    }
    return request;
  }
}
