package io.sluice.gateway.http;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;

/** An HTTP response. */
record HttpReply(int status, String contentType, ByteBuffer body, Map<String, String> headers) {
  HttpReply(int status, String contentType, ByteBuffer body) {
    this(status, contentType, body, Map.of());
  }

  /** Asks for a login, for which a browser opens its prompt. */
  static HttpReply challenge(String message) {
    return text(HttpStatus.UNAUTHORIZED_401, message)
        .with("WWW-Authenticate", "Basic realm=\"Sluice\", charset=\"UTF-8\"");
  }

  static HttpReply wrongMethod(String allowed) {
    return text(
            HttpStatus.METHOD_NOT_ALLOWED_405,
            "This path of the Sluice gateway takes only " + allowed)
        .with("Allow", allowed);
  }

  static HttpReply notFound() {
    return text(
        HttpStatus.NOT_FOUND_404,
        "This Sluice gateway serves nothing at this path. Its console is at /");
  }

  static HttpReply text(int status, String message) {
    return new HttpReply(
        status, "text/plain;charset=utf-8", StandardCharsets.UTF_8.encode(message + "\n"));
  }

  private HttpReply with(String header, String value) {
    return new HttpReply(status, contentType, body, Map.of(header, value));
  }
}
