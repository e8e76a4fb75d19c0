package io.sluice.gateway.cli;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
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

  static String firstLine(InputStream input) throws IOException {
    String line =
        new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8)).readLine();
    return line == null ? "" : line.replace("\uFEFF", "");
  }
}
