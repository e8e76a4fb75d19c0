package io.sluice.gateway.http;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;

/** An HTTP response. */
record Answer(int status, String contentType, ByteBuffer body, Map<String, String> headers) {
  Answer(int status, String contentType, ByteBuffer body) {
    this(status, contentType, body, Map.of());
  }

  /** Asks for a login, for which a browser opens its prompt. */
  static Answer challenge(String message) {
    Answer refusal = text(HttpStatus.UNAUTHORIZED_401, message);
    return new Answer(
        refusal.status,
        refusal.contentType,
        refusal.body,
        Map.of("WWW-Authenticate", "Basic realm=\"Sluice\", charset=\"UTF-8\""));
  }

  static Answer notFound() {
    return text(
        HttpStatus.NOT_FOUND_404,
        "This Sluice gateway serves nothing at this path. Its console is at /");
  }

  static Answer text(int status, String message) {
    return new Answer(
        status, "text/plain;charset=utf-8", StandardCharsets.UTF_8.encode(message + "\n"));
  }
}
