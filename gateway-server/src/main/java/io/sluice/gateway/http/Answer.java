package io.sluice.gateway.http;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** An HTTP response. */
record Answer(int status, String contentType, ByteBuffer body) {
  static Answer text(int status, String message) {
    return new Answer(
        status, "text/plain;charset=utf-8", StandardCharsets.UTF_8.encode(message + "\n"));
  }
}
