package io.sluice.gateway.http;

import com.google.common.net.InetAddresses;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import javax.servlet.http.HttpServletRequest;

/** Keeps a web page from driving the gateway through the browser of someone who can reach it. */
final class BrowserGuard {
  private final Set<String> ownNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final boolean loopback;

  BrowserGuard(InetSocketAddress address, List<String> serverNames) {
    loopback = address.getAddress().isLoopbackAddress();
    ownNames.addAll(List.of("localhost", address.getHostString()));
    ownNames.addAll(serverNames);
  }

  /** Why a request that the browser says is from this page is refused, if it is. */
  static Optional<String> originRefusal(HttpServletRequest request) {
    String origin = request.getHeader("Origin");
    return origin == null
            || origin.equalsIgnoreCase(request.getScheme() + "://" + request.getHeader("Host"))
        ? Optional.empty()
        : Optional.of("The gateway refuses requests from the web pages of another origin");
  }

  /**
   * Why a request with no login is refused, if it is. The host is judged by its text alone: a
   * foreign name that resolves to this gateway is the very attack. An address cannot be one.
   */
  Optional<String> hostRefusal(String host) {
    boolean own =
        InetAddresses.isUriInetAddress(host)
            && (!loopback || InetAddresses.forUriString(host).isLoopbackAddress());
    return own || ownNames.contains(host)
        ? Optional.empty()
        : Optional.of(
            "The gateway has no users, and so refuses requests for the host '%s'. Address it by %s, or start it with that name as --server-name"
                .formatted(host, loopback ? "localhost or a loopback address" : "its IP address"));
  }
}
