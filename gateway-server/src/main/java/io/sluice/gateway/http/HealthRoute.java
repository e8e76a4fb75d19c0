package io.sluice.gateway.http;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;

/** Tells that the gateway is ready. */
final class HealthRoute implements Route {
  @Override
  public String method() {
    return "GET";
  }

  @Override
  public CompletableFuture<Answer> answer(
      HttpServletRequest request, byte[] body, Executor executor) {
    return CompletableFuture.completedFuture(Answer.text(HttpStatus.OK_200, "ok"));
  }
}
