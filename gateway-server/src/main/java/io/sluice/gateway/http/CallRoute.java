package io.sluice.gateway.http;

import io.sluice.driver.protocol.CallCodec;
import io.sluice.driver.protocol.ReplyCodec;
import io.sluice.gateway.engine.api.Caller;
import io.sluice.gateway.session.CallService;
import java.net.ProtocolException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;

/** Takes the calls of Sluice's driver. */
final class CallRoute implements Route {
  private final CallService calls;

  CallRoute(CallService calls) {
    this.calls = calls;
  }

  @Override
  public String method() {
    return "POST";
  }

  @Override
  public CompletableFuture<Answer> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor) {
    try {
      return calls
          .as(caller)
          .answer(CallCodec.decode(body), executor)
          .thenApply(
              reply ->
                  new Answer(
                      HttpStatus.OK_200, "application/octet-stream", ReplyCodec.encode(reply)));
    } catch (ProtocolException e) {
      return CompletableFuture.completedFuture(
          Answer.text(
              HttpStatus.BAD_REQUEST_400,
              "The gateway cannot read the driver's call: " + e.getMessage()));
    }
  }
}
