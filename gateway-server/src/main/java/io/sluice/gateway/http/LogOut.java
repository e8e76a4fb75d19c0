package io.sluice.gateway.http;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;

/**
 * A browser cannot be told to forget a Basic login, but it replaces one that is refused by one that
 * is taken. So this path takes only the login of nobody, which counts as none on every other path.
 */
final class LogOut {
  static final String PATH = "/console/log-out";

  /** No user's name has a tilde. */
  private static final String NOBODY =
      "Basic " + Base64.getEncoder().encodeToString("~:~".getBytes(StandardCharsets.UTF_8));

  private LogOut() {}

  static boolean isLoggedOut(HttpServletRequest request) {
    return NOBODY.equals(request.getHeader("Authorization"));
  }

  static HttpReply answer(HttpServletRequest request) {
    return isLoggedOut(request)
        ? HttpReply.text(HttpStatus.OK_200, "Logged out")
        : HttpReply.challenge("Log out with the console's button");
  }
}
