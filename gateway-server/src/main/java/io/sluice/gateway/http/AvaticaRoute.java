package io.sluice.gateway.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.sluice.core.spi.ErrorCode;
import io.sluice.driver.protocol.Reply;
import io.sluice.engine.api.Caller;
import io.sluice.gateway.avatica.AvaticaService;
import io.sluice.gateway.avatica.ErrorResponses;
import io.sluice.gateway.avatica.Serialization;
import io.sluice.gateway.wire.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import javax.servlet.http.HttpServletRequest;
import org.apache.calcite.avatica.remote.Service;
import org.eclipse.jetty.http.HttpStatus;

/** Takes Avatica's requests, and answers each in the serialization that it came in. */
record AvaticaRoute(Function<Caller, AvaticaService> services) implements Route {

  @Override
  public CompletableFuture<HttpReply> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor) {
    // The protocol lets a JSON request travel in a header.
    String header = request.getHeader("request");
    byte[] message = header == null ? body : header.getBytes(StandardCharsets.UTF_8);
    Serialization serialization = Serialization.of(message);
    Service.Request decoded;
    try {
      decoded = serialization.decode(message);
    } catch (IOException | RuntimeException e) {
      String reason =
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
      Reply.Failure failure =
          Failures.of(
              ErrorCode.PROTOCOL_VIOLATION,
              "The gateway cannot read the Avatica request: " + reason);
      return CompletableFuture.completedFuture(encode(ErrorResponses.of(failure), serialization));
    }
    return services
        .apply(caller)
        .answer(decoded, executor)
        .thenApply(response -> encode(response, serialization));
  }

  private static HttpReply encode(Service.Response response, Serialization serialization) {
    // Stock clients read a failure only from a response with this status.
    int status =
        response instanceof Service.ErrorResponse
            ? HttpStatus.INTERNAL_SERVER_ERROR_500
            : HttpStatus.OK_200;
    try {
      return new HttpReply(
          status, serialization.contentType(), ByteBuffer.wrap(serialization.encode(response)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
