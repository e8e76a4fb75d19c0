package io.sluice.gateway.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.sluice.engine.api.Caller;
import io.sluice.gateway.console.ConsoleService;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;

/** Takes the calls of the console's page. */
record ConsoleCallRoute(ConsoleService console) implements Route {
  static final String PATH = "/console";

  private static final Map<String, String> HEADERS = Map.of("X-Content-Type-Options", "nosniff");

  @Override
  public CompletableFuture<HttpReply> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor) {
    try {
      return console
          .answer(caller, body, executor)
          .thenApply(
              json ->
                  new HttpReply(
                      HttpStatus.OK_200, "application/json", ByteBuffer.wrap(json), HEADERS));
    } catch (IOException e) {
      String reason =
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
      return CompletableFuture.completedFuture(
          HttpReply.text(
              HttpStatus.BAD_REQUEST_400,
              "The gateway cannot read the console's call. Reload the page. The cause: " + reason));
    }
  }
}
