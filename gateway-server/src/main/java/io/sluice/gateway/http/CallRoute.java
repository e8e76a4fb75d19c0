package io.sluice.gateway.http;

import io.sluice.driver.frame.Frame;
import io.sluice.driver.protocol.CallCodec;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.ReplyCodec;
import io.sluice.engine.api.Caller;
import io.sluice.gateway.session.CallService;
import java.net.ProtocolException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;

/** Takes the calls of Sluice's driver. */
record CallRoute(CallService calls) implements Route {
  /** So few rows are encoded sooner than another thread would wake. */
  private static final int FEW_ROWS = 256;

  @Override
  public CompletableFuture<HttpReply> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor) {
    try {
      CompletableFuture<Reply> reply =
          calls.as(caller).answer(CallCodec.decode(body), Runnable::run);
      // A page that had to wait comes on the thread of its query, which is not to be held up.
      return reply.isDone()
          ? reply.thenApply(CallRoute::encode)
          : reply.thenCompose(
              late ->
                  CompletableFuture.supplyAsync(
                      () -> encode(late), isSmall(late) ? Runnable::run : executor));
    } catch (ProtocolException e) {
      return CompletableFuture.completedFuture(
          HttpReply.text(
              HttpStatus.BAD_REQUEST_400,
              "The gateway cannot read the driver's call: " + e.getMessage()));
    }
  }

  private static boolean isSmall(Reply reply) {
    long rows = 0;
    if (reply instanceof Reply.Page page) {
      for (Frame frame : page.frames()) {
        rows += frame.size();
      }
    }
    return rows <= FEW_ROWS;
  }

  private static HttpReply encode(Reply reply) {
    return new HttpReply(HttpStatus.OK_200, "application/octet-stream", ReplyCodec.encode(reply));
  }
}
