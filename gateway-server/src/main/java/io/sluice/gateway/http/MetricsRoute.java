package io.sluice.gateway.http;

import io.sluice.engine.api.Caller;
import io.sluice.gateway.metrics.Metrics;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;

/** Gives Prometheus the metrics. */
record MetricsRoute(Metrics metrics) implements Route {

  @Override
  public String method() {
    return "GET";
  }

  @Override
  public CompletableFuture<HttpReply> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor) {
    return CompletableFuture.completedFuture(
        new HttpReply(
            HttpStatus.OK_200,
            "text/plain; version=0.0.4; charset=utf-8",
            StandardCharsets.UTF_8.encode(metrics.scrape())));
  }
}
