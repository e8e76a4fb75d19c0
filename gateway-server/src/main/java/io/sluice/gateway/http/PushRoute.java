package io.sluice.gateway.http;

import io.sluice.connectors.source.httppush.Delivery;
import io.sluice.connectors.source.httppush.HttpPushSourceType;
import io.sluice.connectors.support.Daemons;
import io.sluice.connectors.support.Decompression;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.Role;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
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

  private static final Map<String, Decompression> ENCODINGS =
      Map.of(
          "",
          Decompression.NONE,
          "identity",
          Decompression.NONE,
          "gzip",
          Decompression.GZIP,
          "x-gzip",
          Decompression.GZIP,
          "deflate",
          Decompression.ZLIB,
          "zstd",
          Decompression.ZSTD);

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
    String named = String.join(",", Collections.list(request.getHeaders("Content-Encoding")));
    Decompression encoding = ENCODINGS.get(named.strip().toLowerCase(Locale.ROOT));
    if (encoding == null) {
      return CompletableFuture.completedFuture(
          HttpReply.text(
              HttpStatus.UNSUPPORTED_MEDIA_TYPE_415,
              "The Content-Encoding must be one of gzip, deflate and zstd"));
    }
    return enqueue(
        engine.as(caller), HttpPushSourceType.normalize(request.getPathInfo()), body, encoding);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private synchronized CompletableFuture<HttpReply> enqueue(
      Engine sender, String path, byte[] body, Decompression encoding) {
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
        line.last.thenApplyAsync(before -> push(sender, path, unpack(body, encoding)), threads);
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

  /** Only the body whose turn it is takes the memory of its content. */
  private byte[] unpack(byte[] body, Decompression encoding) {
    return encoding.unpack(body, (int) settings.number(Setting.MAX_MESSAGE_SIZE));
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
    if (thrown.getCause() instanceof SluiceException refusal
        && refusal.code() == ErrorCode.INVALID_VALUE) {
      return HttpReply.text(HttpStatus.BAD_REQUEST_400, refusal.getMessage());
    }
    return threads.isShutdown()
        ? HttpReply.text(HttpStatus.SERVICE_UNAVAILABLE_503, "The gateway is stopping")
        : HttpReply.text(HttpStatus.INTERNAL_SERVER_ERROR_500, Failures.of(thrown).message());
  }
}
