package io.sluice.engine.api;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;

/** Who runs a statement. */
public record Caller(String name, Role role) {
  /** Anyone, where nobody has to log in. */
  public static final Caller ANONYMOUS = new Caller("anonymous", Role.ADMIN);

  /**
   * Refuses an action, such as "insert events", unless the caller's role includes the needed one.
   */
  public void require(Role needed, String action) {
    if (!role.includes(needed)) {
      throw new SluiceException(
          ErrorCode.NOT_PERMITTED,
          "Permission denied: the user '%s' has the role %s, but it takes the role %s to %s"
              .formatted(name, role, needed, action));
    }
  }
}
