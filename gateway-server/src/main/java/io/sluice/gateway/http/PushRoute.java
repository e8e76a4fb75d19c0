package io.sluice.gateway.http;

import io.sluice.connectors.source.httppush.Delivery;
import io.sluice.connectors.source.httppush.HttpPushSourceType;
import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.Role;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;

/**
 * Gives bodies to {@code httppush} streams. Those of one path take turns, so a path whose queries
 * push back holds one thread, and none of the server's. They wait for the journal's disk together.
 */
final class PushRoute implements Route, AutoCloseable {
  private static final int MAX_WAITING = 1_000;

  /** The requests of one path that are not answered yet. */
  private static final class Line {
    CompletableFuture<?> last = CompletableFuture.completedFuture(true);
    int requests;
    long bytes;
  }

  private final Engine engine;
  private final Settings settings;
  private final Map<String, Line> lines = new HashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> Daemons.newThread("push", task));

  PushRoute(Engine engine, Settings settings) {
    this.engine = engine;
    this.settings = settings;
  }

  @Override
  public CompletableFuture<HttpReply> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor) {
    try {
      caller.require(Role.WRITER, "write to a stream");
    } catch (SluiceException e) {
      return CompletableFuture.completedFuture(
          HttpReply.text(HttpStatus.FORBIDDEN_403, e.getMessage()));
    }
    String encoding = request.getHeader("Content-Encoding");
    if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
      return CompletableFuture.completedFuture(
          HttpReply.text(
              HttpStatus.UNSUPPORTED_MEDIA_TYPE_415, "Send the body without a Content-Encoding"));
    }
    return enqueue(engine.as(caller), HttpPushSourceType.normalize(request.getPathInfo()), body);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private synchronized CompletableFuture<HttpReply> enqueue(
      Engine sender, String path, byte[] body) {
    Line line = lines.computeIfAbsent(path, unused -> new Line());
    if (line.requests == MAX_WAITING
        || line.bytes + body.length > settings.number(Setting.MAX_REQUEST_SIZE)) {
      return CompletableFuture.completedFuture(
          HttpReply.text(
              HttpStatus.SERVICE_UNAVAILABLE_503,
              "The queries that read "
                  + path
                  + " cannot keep up, and too much is waiting. Send it again later"));
    }
    line.requests++;
    line.bytes += body.length;
    CompletableFuture<Delivery> given =
        line.last.thenApplyAsync(before -> push(sender, path, body), threads);
    line.last = given.handle((delivery, thrown) -> true);
    return given
        .thenCompose(
            delivery ->
                delivery
                    .refusal()
                    .thenApplyAsync(refusal -> answerTo(path, delivery.kind(), refusal), threads))
        .exceptionally(this::failure)
        .whenComplete((answer, thrown) -> leave(path, line, body.length));
  }

  private synchronized void leave(String path, Line line, int bytes) {
    line.bytes -= bytes;
    if (--line.requests == 0) {
      lines.remove(path);
    }
  }

  private Delivery push(Engine sender, String path, byte[] body) {
    try {
      return sender.push(path, body);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CompletionException(e);
    }
  }

  private HttpReply answerTo(String path, Delivery.Kind kind, Optional<String> refusal) {
    if (refusal.isPresent()) {
      return HttpReply.text(
          HttpStatus.SERVICE_UNAVAILABLE_503,
          "The message is not on disk; send it again later. " + refusal.get());
    }
    return switch (kind) {
      case ACCEPTED -> HttpReply.text(HttpStatus.OK_200, "ok");
      case NO_LISTENER ->
          HttpReply.text(
              HttpStatus.NOT_FOUND_404,
              "No running query reads "
                  + path
                  + ". Start one on a stream with TYPE='httppush' and that DATASOURCE");
      case TOO_LARGE ->
          HttpReply.text(
              HttpStatus.PAYLOAD_TOO_LARGE_413,
              "The message is larger than "
                  + settings.describe(Setting.MAX_MESSAGE_SIZE)
                  + ". Send less at a time, or raise the limit");
    };
  }

  private HttpReply failure(Throwable thrown) {
    return threads.isShutdown()
        ? HttpReply.text(HttpStatus.SERVICE_UNAVAILABLE_503, "The gateway is stopping")
        : HttpReply.text(HttpStatus.INTERNAL_SERVER_ERROR_500, Failures.of(thrown).message());
  }
}
