package io.sluice.gateway.http;

import java.net.InetAddress;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.servlet.http.HttpServletRequest;

/** Keeps a web page from driving the gateway through the browser of someone who can reach it. */
final class BrowserGuard {
  /** Judged by the text alone: a foreign name that resolves to loopback is the very attack. */
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[(::1|(0:){7}1)]", Pattern.CASE_INSENSITIVE);

  private final String host;
  private final boolean loopback;

  BrowserGuard(String host, InetAddress address) {
    this.host = host;
    this.loopback = address.isLoopbackAddress();
  }

  /** Why the request is refused, if it is. */
  Optional<String> refusal(HttpServletRequest request) {
    String origin = request.getHeader("Origin");
    if (origin != null
        && !origin.equalsIgnoreCase(request.getScheme() + "://" + request.getHeader("Host"))) {
      return Optional.of("The gateway refuses requests from the web pages of another origin");
    }
    String name = request.getServerName();
    if (loopback && !name.equalsIgnoreCase(host) && !LOOPBACK.matcher(name).matches()) {
      return Optional.of(
          "The gateway listens on loopback, and refuses requests for the host '"
              + name
              + "'. Address it as localhost or 127.0.0.1");
    }
    return Optional.empty();
  }
}
