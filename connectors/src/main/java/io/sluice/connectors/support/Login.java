package io.sluice.connectors.support;

import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** The keys by which a connection logs in. */
public final class Login {
  public static final Option<String> USERNAME = Option.text("USERNAME", "The user to log in as.");
  public static final Option<String> PASSWORD = Option.secret("PASSWORD", "The user's password.");
  public static final Option<String> PASSWORD_FILE =
      Option.text("PASSWORD_FILE", "A file that holds the password.").visible();

  public static final List<Option<?>> OPTIONS = List.of(USERNAME, PASSWORD, PASSWORD_FILE);

  private Login() {}

  /** Reads the file anew, so that a reconnection picks up a changed password. */
  public static Optional<String> password(Options options, Environment environment) {
    if (options.isGiven(PASSWORD) && options.isGiven(PASSWORD_FILE)) {
      throw options.refuse(PASSWORD_FILE, "give either it or PASSWORD");
    }
    if (options.isGiven(PASSWORD_FILE) && environment.replacesConnectors()) {
      // The checks of other keys ask whether there is one.
      return Optional.of(Addresses.MASK);
    }
    return ConfigFiles.read(PASSWORD_FILE, options, environment)
        .map(text -> text.lines().findFirst().orElse(""))
        .or(() -> options.find(PASSWORD));
  }

  /**
   * The value of HTTP's Authorization: Basic for a user, and a password alone as a bearer token.
   */
  public static Optional<String> httpAuthorization(Options options, Environment environment) {
    Optional<String> password = password(options, environment);
    Optional<String> user = options.find(USERNAME);
    if (user.isPresent()) {
      return Optional.of("Basic " + basic(user.get(), password.orElse("")));
    }
    if (password.isPresent() && !password.get().matches("[!-~]+")) {
      throw options.refuse(
          USERNAME,
          "without it the password is sent as a bearer token, which must be ASCII with no spaces");
    }
    return password.map(token -> "Bearer " + token);
  }

  /** The login as HTTP Basic sends it. */
  public static String basic(String user, String password) {
    return Base64.getEncoder()
        .encodeToString((user + ":" + password).getBytes(StandardCharsets.UTF_8));
  }
}
