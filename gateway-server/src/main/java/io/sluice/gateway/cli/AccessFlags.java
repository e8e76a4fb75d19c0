package io.sluice.gateway.cli;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.secret.PrivateFiles;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Access;
import io.sluice.gateway.http.ServerIdentity;
import io.sluice.gateway.login.UserDirectory;
import io.sluice.gateway.login.UsersFile;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that say who may reach the gateway. */
final class AccessFlags {
  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec spec;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "The address to listen on. Default: ${DEFAULT-VALUE}.")
  String host = "127.0.0.1";

  @Option(
      names = "--users",
      paramLabel = "FILE",
      description =
          "Requires a login by one of these users. Default: '"
              + UsersFile.NAME
              + "' in --config-dir, if it is there.")
  @Nullable Path usersFile;

  @Option(
      names = "--allow-anonymous",
      description =
          "Allows a --host other than loopback with no users, although anyone who reaches it can"
              + " run any statement.")
  boolean allowAnonymous;

  @Option(
      names = "--server-name",
      paramLabel = "NAME",
      description = "A host name by which clients address a gateway that has no users. May repeat.")
  List<String> serverNames = new ArrayList<>();

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Requires TLS, with this PEM certificate and then its issuers'.")
  @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "The certificate's PEM key.")
  @Nullable Path key;

  Access read(Settings settings) {
    if ((certificate == null) != (key == null)) {
      throw mistake("--tls-cert and --tls-key go together");
    }
    if (key != null) {
      PrivateFiles.addCredential(key);
    }
    UserDirectory users = users(settings);
    boolean anonymous = users.current().isEmpty();
    if (allowAnonymous && !anonymous) {
      throw mistake("There is a users file, so everyone must log in. Drop it or --allow-anonymous");
    }
    if (!isLoopback()) {
      if (anonymous && !allowAnonymous) {
        throw mistake(
            "--host %s lets other machines run any statement without logging in. Make a users file with 'sluice user add'. Add --allow-anonymous to do without"
                .formatted(host));
      }
      if (!anonymous && certificate == null) {
        warn("Passwords will cross the network in the clear. Give --tls-cert and --tls-key");
      }
    }
    if (users.current().filter(Map::isEmpty).isPresent()) {
      warn("The users file has no user, so nobody can log in. Add one with 'sluice user add'");
    }
    return new Access(
        users,
        Optional.ofNullable(certificate)
            .map(file -> ServerIdentity.read(file, requireNonNull(key))),
        serverNames);
  }

  private UserDirectory users(Settings settings) {
    if (usersFile != null) {
      return UserDirectory.of(new UsersFile(usersFile));
    }
    return settings
        .text(Setting.CONFIG_DIR)
        .map(Path::of)
        .filter(Files::isDirectory)
        .map(directory -> new UsersFile(directory.resolve(UsersFile.NAME)))
        .map(UserDirectory::onceThereIs)
        .orElse(UserDirectory.NONE);
  }

  private boolean isLoopback() {
    // An empty host is loopback to InetAddress, but every interface to a server.
    if (host.isBlank()) {
      throw mistake("--host is empty");
    }
    try {
      return Stream.of(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
    } catch (UnknownHostException e) {
      throw mistake("--host %s is not an address or a known name".formatted(host));
    }
  }

  private void warn(String message) {
    requireNonNull(spec).commandLine().getErr().println("sluice: " + message);
  }

  private ParameterException mistake(String message) {
    return new ParameterException(requireNonNull(spec).commandLine(), message);
  }
}
