package io.sluice.gateway.http;

import io.sluice.engine.api.Caller;
import io.sluice.gateway.login.LoginResult;
import io.sluice.gateway.login.Logins;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Decides who a request is from, or why it is not let in, before its body is read. */
final class RequestAuthenticator {
  /** Exactly one of the two is there. */
  record Decision(@Nullable Caller caller, @Nullable HttpReply refusal) {}

  private final Logins logins;
  private final BrowserGuard guard;
  private final boolean requiresTls;

  RequestAuthenticator(Logins logins, BrowserGuard guard, boolean requiresTls) {
    this.logins = logins;
    this.guard = guard;
    this.requiresTls = requiresTls;
  }

  /** Why even {@code /health} is refused, if it is. */
  Optional<HttpReply> browserRefusal(HttpServletRequest request) {
    return BrowserGuard.originRefusal(request)
        .or(() -> guard.hostRefusal(request.getServerName()).filter(any -> !logins.areRequired()))
        .map(reason -> HttpReply.text(HttpStatus.FORBIDDEN_403, reason));
  }

  CompletableFuture<Decision> decide(HttpServletRequest request) {
    if (requiresTls && !request.isSecure()) {
      return CompletableFuture.completedFuture(
          refuse(
              HttpStatus.BAD_REQUEST_400,
              "The gateway takes only TLS. Add ssl=true to a JDBC URL, or use https"));
    }
    return logins
        .check(
            LogOut.isLoggedOut(request) ? null : request.getHeader("Authorization"),
            request.getRemoteAddr())
        .thenApply(result -> decide(result, request));
  }

  private static Decision decide(LoginResult result, HttpServletRequest request) {
    if (result instanceof LoginResult.Admitted admitted) {
      return new Decision(admitted.caller(), null);
    }
    return switch ((LoginResult.Refused) result) {
      case NO_LOGIN ->
          refuseLogin(request, "The gateway requires a login. Give a user and a password");
      case WRONG_LOGIN -> refuseLogin(request, "The user or the password is wrong");
      // Not 503, which stock Avatica clients send again without a pause.
      case BUSY ->
          refuse(
              HttpStatus.TOO_MANY_REQUESTS_429,
              "Too many logins are waiting to be checked. Try again in a moment");
    };
  }

  /**
   * An open console says itself that its login has lapsed. A prompt would only hold its call up.
   */
  private static Decision refuseLogin(HttpServletRequest request, String reason) {
    return ConsoleCallRoute.PATH.equals(request.getPathInfo())
            && request.getHeader("Authorization") != null
        ? refuse(HttpStatus.UNAUTHORIZED_401, reason)
        : new Decision(null, HttpReply.challenge(reason));
  }

  private static Decision refuse(int status, String reason) {
    return new Decision(null, HttpReply.text(status, reason));
  }
}
