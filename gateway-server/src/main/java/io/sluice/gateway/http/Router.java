package io.sluice.gateway.http;

import io.sluice.driver.protocol.Protocol;
import io.sluice.gateway.settings.Setting;
import io.sluice.gateway.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.servlet.AsyncContext;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.calcite.avatica.remote.Service;
import org.apache.calcite.avatica.server.AvaticaHandler;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks each request and hands it to its route. No thread waits for an answer or for its reader.
 */
final class Router extends AbstractHandler implements AvaticaHandler {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);

  /** The longest array that a JVM makes, less one to see that a body is longer. */
  private static final int LARGEST_BODY = Integer.MAX_VALUE - 9;

  private static final long LAST_ANSWERS_MILLIS = 1_000;

  private final Map<String, Route> routes;
  private final Route otherPaths;
  private final BrowserGuard guard;
  private final Settings settings;
  private final int maxBodyBytes;
  private final String leaseMillis;

  /** Has a party for each request that is not answered yet, and one for the router itself. */
  private final Phaser unsent = new Phaser(1);

  Router(Map<String, Route> routes, Route otherPaths, BrowserGuard guard, Settings settings) {
    this.routes = routes;
    this.otherPaths = otherPaths;
    this.guard = guard;
    this.settings = settings;
    this.maxBodyBytes = (int) Math.min(LARGEST_BODY, settings.number(Setting.MAX_REQUEST_SIZE));
    this.leaseMillis = Long.toString(settings.number(Setting.CLIENT_LEASE));
  }

  @Override
  public void handle(
      String path, Request exchange, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    exchange.setHandled(true);
    CompletableFuture<Answer> answer = answer(path, request, response);
    AsyncContext context = request.startAsync();
    context.setTimeout(0);
    unsent.register();
    var unused =
        answer
            .exceptionally(
                thrown ->
                    Answer.text(
                        HttpStatus.INTERNAL_SERVER_ERROR_500, Failures.of(thrown).message()))
            .thenAccept(ready -> send(ready, exchange, context));
  }

  /** Does nothing: only clients that balance between servers need the address in each response. */
  @Override
  public void setServerRpcMetadata(Service.RpcMetadataResponse metadata) {}

  /** Gives the answers that are on their way a moment to leave, before the server stops. */
  void awaitAnswers() {
    try {
      unsent.awaitAdvanceInterruptibly(unsent.arrive(), LAST_ANSWERS_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (TimeoutException e) {
      LOG.debug("Stopping with answers unsent; their clients will find the gateway gone", e);
    }
  }

  private CompletableFuture<Answer> answer(
      String path, HttpServletRequest request, HttpServletResponse response) throws IOException {
    Optional<String> refusal = guard.refusal(request);
    if (refusal.isPresent()) {
      return refuse(HttpStatus.FORBIDDEN_403, refusal.get());
    }
    Route route = routes.getOrDefault(path, otherPaths);
    if (!routes.containsKey(path) && !route.method().equals(request.getMethod())) {
      return refuse(HttpStatus.NOT_FOUND_404, "This Sluice gateway serves nothing at this path");
    }
    if (!route.method().equals(request.getMethod())) {
      response.setHeader("Allow", route.method());
      return refuse(
          HttpStatus.METHOD_NOT_ALLOWED_405,
          "This path of the Sluice gateway takes only " + route.method());
    }
    InputStream input = request.getInputStream();
    long declared = request.getContentLengthLong();
    byte[] body =
        declared > maxBodyBytes
            ? null
            : input.readNBytes(declared < 0 ? maxBodyBytes + 1 : (int) declared);
    if (body == null || body.length > maxBodyBytes) {
      // A client that is still sending would see a broken connection in place of the reason.
      input.transferTo(OutputStream.nullOutputStream());
      return refuse(
          HttpStatus.PAYLOAD_TOO_LARGE_413,
          "The request is larger than "
              + settings.describe(Setting.MAX_REQUEST_SIZE)
              + ". Send less at a time, or raise the limit");
    }
    try {
      return route.answer(request, body, getServer().getThreadPool());
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private void send(Answer answer, Request exchange, AsyncContext context) {
    var response = exchange.getResponse();
    response.setStatus(answer.status());
    response.setContentType(answer.contentType());
    response.setContentLength(answer.body().remaining());
    response.setHeader(Protocol.LEASE_HEADER, leaseMillis);
    response
        .getHttpOutput()
        .sendContent(
            answer.body(),
            Callback.from(
                () -> {
                  context.complete();
                  unsent.arriveAndDeregister();
                }));
  }

  private static CompletableFuture<Answer> refuse(int status, String message) {
    return CompletableFuture.completedFuture(Answer.text(status, message));
  }
}
