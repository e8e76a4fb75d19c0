package io.sluice.gateway.http;

import io.sluice.gateway.login.UserDirectory;
import java.util.List;
import java.util.Optional;

/**
 * Who may reach a gateway, and how.
 *
 * @param serverNames further host names by which an anonymous gateway may be addressed
 */
public record Access(UserDirectory users, Optional<ServerIdentity> tls, List<String> serverNames) {
  /** No login and no TLS. */
  public static final Access OPEN = new Access(UserDirectory.NONE, Optional.empty(), List.of());
}
