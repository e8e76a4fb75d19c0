package io.sluice.gateway.cli;

import io.sluice.engine.api.Role;
import io.sluice.gateway.login.PasswordHash;
import io.sluice.gateway.login.User;
import io.sluice.gateway.login.UsersFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

@Command(
    name = "user",
    description = "Edits the users file. A running gateway follows it.",
    usageHelpWidth = 100)
final class UserCommand extends Subcommand {

  @Option(
      names = "--config-dir",
      paramLabel = "DIRECTORY",
      scope = ScopeType.INHERIT,
      description = "The server's config directory, where the file is '" + UsersFile.NAME + "'.")
  @Nullable Path configDirectory;

  @Option(
      names = "--users",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The users file, if it is elsewhere.")
  @Nullable Path usersFile;

  @Command(
      description =
          "Adds a user, or gives one a new password. It is asked for, or is the first line of"
              + " standard input.")
  void add(
      @Parameters(paramLabel = "NAME") String name,
      @Option(
              names = "--role",
              paramLabel = "ROLE",
              description = "reader, writer or admin. Default: the user's own, or reader.")
          @Nullable Role role)
      throws IOException {
    UsersFile file = file();
    if (!User.isName(name)) {
      throw mistake("A name is up to 64 letters, digits and _ . @ -, and starts with no sign");
    }
    Optional<Role> earlier =
        Files.exists(file.path())
            ? file.users().stream()
                .filter(user -> user.name().equals(name))
                .map(User::role)
                .findAny()
            : Optional.empty();
    Role given = role == null ? earlier.orElse(Role.READER) : role;
    file.put(new User(name, given, PasswordHash.of(newPassword(name), PasswordHash.ITERATIONS)));
    out()
        .printf(
            "%s the %s %s in %s%n",
            earlier.isEmpty() ? "Added" : "Changed", given, name, file.path());
  }

  @Command(description = "Removes a user.")
  void remove(@Parameters(paramLabel = "NAME") String name) {
    file().remove(name);
    out().printf("Removed %s from %s%n", name, file().path());
  }

  @Command(description = "Lists the users and their roles.")
  void list() {
    file().users().forEach(user -> out().println(user.name() + " " + user.role()));
  }

  private String newPassword(String name) throws IOException {
    Optional<String> typed = Passwords.ask("Password for " + name + ": ");
    if (typed.isPresent() && !typed.equals(Passwords.ask("The same again: "))) {
      throw mistake("The two passwords differ");
    }
    String password = typed.isPresent() ? typed.get() : Passwords.firstLine(System.in);
    if (password.isBlank()) {
      throw mistake("The password is empty. Type one, or give it on standard input");
    }
    return password;
  }

  private UsersFile file() {
    if (usersFile != null) {
      return new UsersFile(usersFile);
    }
    if (configDirectory == null) {
      throw mistake("Give the server's --config-dir, or name the file with --users");
    }
    return new UsersFile(configDirectory.resolve(UsersFile.NAME));
  }
}
