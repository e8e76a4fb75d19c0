package io.sluice.gateway.login;

import io.sluice.engine.api.Role;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One line of a users file: {@code name:role:hash}. */
public record User(String name, Role role, PasswordHash password) {
  private static final Pattern NAME = Pattern.compile("\\w[\\w.@-]{0,63}");

  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  static Optional<User> parse(String line) {
    String[] fields = line.strip().split(":", -1);
    if (fields.length != 3 || !isName(fields[0])) {
      return Optional.empty();
    }
    return Stream.of(Role.values())
        .filter(role -> role.name().equalsIgnoreCase(fields[1]))
        .findFirst()
        .flatMap(
            role -> PasswordHash.parse(fields[2]).map(hash -> new User(fields[0], role, hash)));
  }

  String line() {
    return name + ":" + role + ":" + password.encoded();
  }
}
