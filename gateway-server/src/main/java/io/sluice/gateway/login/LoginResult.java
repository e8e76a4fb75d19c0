package io.sluice.gateway.login;

import io.sluice.engine.api.Caller;

/** What the check of a login found. */
public sealed interface LoginResult {
  record Admitted(Caller caller) implements LoginResult {}

  /** Why a request is not let in. */
  enum Refused implements LoginResult {
    NO_LOGIN,
    WRONG_LOGIN,
    /** Too many passwords are waiting to be checked. */
    BUSY
  }
}
