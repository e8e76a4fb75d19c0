package io.sluice.gateway.cli;

import java.util.Optional;

/** Takes passwords in ways that other users of the machine cannot see, as they can arguments. */
final class Passwords {
  private Passwords() {}

  /** Asks without an echo; empty if there is no terminal. */
  static Optional<String> ask(String question) {
    return Optional.ofNullable(System.console())
        .map(console -> console.readPassword("%s", question))
        .map(String::new);
  }
}
