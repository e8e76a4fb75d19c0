package io.sluice.gateway.http;

import io.sluice.engine.api.Caller;
import io.sluice.gateway.console.PageFile;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;

/** Gives browsers the console's page, and the files that it loads. */
final class ConsoleFileRoute implements Route {
  /** With trusted types and no policy for them, the browser refuses to parse any text as markup. */
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src"
              + " 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
              + " require-trusted-types-for 'script'; trusted-types 'none'",
          "X-Frame-Options",
          "DENY",
          "X-Content-Type-Options",
          "nosniff",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Referrer-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  @Override
  public String method() {
    return "GET";
  }

  @Override
  public CompletableFuture<HttpReply> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor) {
    return CompletableFuture.completedFuture(
        PageFile.at(String.valueOf(request.getPathInfo()))
            .map(
                file ->
                    new HttpReply(HttpStatus.OK_200, file.contentType(), file.content(), HEADERS))
            .orElseGet(HttpReply::notFound));
  }
}
