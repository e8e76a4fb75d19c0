package io.sluice.gateway.http;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.protocol.Protocol;
import io.sluice.engine.api.Caller;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import javax.servlet.AsyncContext;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.calcite.avatica.remote.Service;
import org.apache.calcite.avatica.server.AvaticaHandler;
import org.apache.commons.io.function.IOSupplier;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.Callback;

/**
 * Checks each request and hands it to its route. No thread waits for a login, an answer or its
 * reader.
 */
final class Router extends AbstractHandler implements AvaticaHandler {

  private static final String HEALTH_PATH = "/health";

  private final Map<String, List<Route>> routes;
  private final List<Route> otherPaths;
  private final RequestAuthenticator authenticator;
  private final Bodies bodies;
  private final String leaseMillis;

  private final UnsentAnswers unsent;

  Router(
      Map<String, List<Route>> routes,
      List<Route> otherPaths,
      RequestAuthenticator authenticator,
      UnsentAnswers unsent,
      Settings settings) {
    this.unsent = unsent;
    this.routes = routes;
    this.otherPaths = otherPaths;
    this.authenticator = authenticator;
    this.bodies = new Bodies(settings);
    this.leaseMillis = Long.toString(settings.number(Setting.CLIENT_LEASE));
  }

  @Override
  public void handle(
      String path, Request exchange, HttpServletRequest request, HttpServletResponse response) {
    exchange.setHandled(true);
    AsyncContext context = request.startAsync();
    context.setTimeout(0);
    unsent.add();
    var unused =
        attempt(request, () -> admit(path, request))
            .exceptionally(
                thrown ->
                    HttpReply.text(
                        HttpStatus.INTERNAL_SERVER_ERROR_500, Failures.of(thrown).message()))
            .thenAccept(ready -> send(ready, exchange, context));
  }

  /** Does nothing: only clients that balance between servers need the address in each response. */
  @Override
  public void setServerRpcMetadata(Service.RpcMetadataResponse metadata) {}

  private CompletableFuture<HttpReply> admit(String path, HttpServletRequest request)
      throws IOException {
    Optional<HttpReply> refusal = authenticator.browserRefusal(request);
    if (refusal.isPresent()) {
      return Bodies.refuse(request, refusal.get());
    }
    if (path.equals(HEALTH_PATH)) {
      return Set.of("GET", "HEAD").contains(request.getMethod())
          ? CompletableFuture.completedFuture(HttpReply.text(HttpStatus.OK_200, "ok"))
          : Bodies.refuse(request, HttpReply.wrongMethod("GET"));
    }
    if (path.equals(LogOut.PATH) && request.getMethod().equals("GET")) {
      return Bodies.refuse(request, LogOut.answer(request));
    }
    CompletableFuture<RequestAuthenticator.Decision> decision = authenticator.decide(request);
    return decision.thenComposeAsync(
        made -> attempt(request, () -> route(made, path, request)),
        decision.isDone() ? Runnable::run : getServer().getThreadPool());
  }

  private CompletableFuture<HttpReply> route(
      RequestAuthenticator.Decision decision, String path, HttpServletRequest request)
      throws IOException {
    Caller caller = decision.caller();
    if (caller == null) {
      return Bodies.refuse(request, requireNonNull(decision.refusal()));
    }
    String method = request.getMethod().equals("HEAD") ? "GET" : request.getMethod();
    List<Route> candidates = routes.getOrDefault(path, otherPaths);
    for (Route route : candidates) {
      if (route.method().equals(method)) {
        return bodies.read(
            request, body -> route.answer(caller, request, body, getServer().getThreadPool()));
      }
    }
    return Bodies.refuse(
        request,
        routes.containsKey(path)
            ? HttpReply.wrongMethod(
                candidates.stream().map(Route::method).collect(Collectors.joining(", ")))
            : HttpReply.notFound());
  }

  private void send(HttpReply answer, Request exchange, AsyncContext context) {
    var response = exchange.getResponse();
    response.setStatus(answer.status());
    response.setContentType(answer.contentType());
    response.setContentLength(answer.body().remaining());
    response.setHeader(Protocol.LEASE_HEADER, leaseMillis);
    answer.headers().forEach(response::setHeader);

    response
        .getHttpOutput()
        .sendContent(
            answer.body(),
            Callback.from(
                () -> {
                  context.complete();
                  unsent.remove();
                }));
  }

  /** A sender that breaks off is its own affair, and is not logged. */
  private static CompletableFuture<HttpReply> attempt(
      HttpServletRequest request, IOSupplier<CompletableFuture<HttpReply>> step) {
    try {
      return step.get();
    } catch (IOException e) {
      return CompletableFuture.completedFuture(
          StrictConnection.bodyFault(request)
              .map(fault -> HttpReply.text(HttpStatus.BAD_REQUEST_400, fault))
              .orElseGet(
                  () ->
                      HttpReply.text(
                          HttpStatus.REQUEST_TIMEOUT_408, "The request did not arrive whole")));
    } catch (RuntimeException | OutOfMemoryError e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
