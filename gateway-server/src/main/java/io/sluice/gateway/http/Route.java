package io.sluice.gateway.http;

import io.sluice.engine.api.Caller;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.servlet.http.HttpServletRequest;

/** Answers the requests to one path. */
interface Route {
  /** The HTTP method that it serves. */
  default String method() {
    return "POST";
  }

  /**
   * Answers without making the calling thread wait.
   *
   * @param body the whole body, within the size limit
   * @param executor the server's threads, for the work that follows a wait
   */
  CompletableFuture<HttpReply> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor);
}
