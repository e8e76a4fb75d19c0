package io.sluice.connectors.registry;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.Login;
import io.sluice.connectors.tls.Tls;
import io.sluice.core.spi.SluiceException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** The keys that name a schema registry and log in to it. */
public final class RegistryOptions {
  private static final String PREFIX = "SCHEMA_REGISTRY_";

  static final Option<URI> URL =
      Option.of(
              PREFIX + "URL",
              "an http:// or https:// URL with no login or query in it",
              RegistryOptions::parseUrl,
              "The schema registry.")
          .address();

  /** A key of a stream or a sink. */
  public static final Option<Boolean> FRAMED =
      Option.flag("SCHEMA_REGISTRY", "Whether payloads have the schema registry's header.");

  /** A key of a sink. */
  public static final Option<String> SUBJECT =
      Option.text("SCHEMA_SUBJECT", "The subject under which the schema is registered.")
          .where(name -> !name.isBlank(), "the name of a subject")
          .visible();

  private static final List<Option<?>> ACCESS =
      Stream.concat(Login.OPTIONS.stream(), Tls.OPTIONS.stream()).toList();

  /** The keys of a connection. The registry has a login and TLS apart from those of the brokers. */
  public static final List<Option<?>> OF_CONNECTION =
      Stream.<Option<?>>concat(
              Stream.of(URL), ACCESS.stream().map(key -> key.named(PREFIX + key.name())))
          .toList();

  private final URI url;
  private final Options access;
  private final Environment environment;

  RegistryOptions(Options options, Environment environment) {
    this.url = options.get(URL);
    this.environment = environment;
    Map<String, String> given = options.given();
    this.access =
        Options.of(
            ACCESS.stream()
                .map(key -> key.name())
                .filter(name -> given.containsKey(PREFIX + name))
                .map(name -> Map.entry(name, requireNonNull(given.get(PREFIX + name))))
                .toList(),
            ACCESS);
  }

  /** Refuses keys that conflict, and files that cannot be read. Opens no connection. */
  public static void check(Options options, Environment environment) {
    if (OF_CONNECTION.stream().noneMatch(options::isGiven)) {
      return;
    }
    RegistryOptions registry = new RegistryOptions(options, environment);
    if (Tls.isConfigured(registry.access) && !registry.url.getScheme().equals("https")) {
      throw options.refuse(URL, "other keys set TLS up, so it must begin with https://");
    }
    registry.authorization();
    registry.tls();
  }

  /** With no slash at its end. */
  URI url() {
    return url;
  }

  /** Reads the password's file anew. */
  Optional<String> authorization() {
    return underOwnNames(() -> Login.httpAuthorization(access, environment));
  }

  /** Reads the files anew. */
  SSLContext tls() {
    return underOwnNames(() -> new Tls(access, environment).newContext());
  }

  private static <T> T underOwnNames(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (SluiceException e) {
      throw new SluiceException(
          e.code(), "Among the keys that begin with " + PREFIX + ": " + e.getMessage(), e);
    }
  }

  private static Optional<URI> parseUrl(String text) {
    try {
      return Optional.of(new URI(text.strip().replaceFirst("/+$", "")))
          .filter(
              url ->
                  url.toString().matches("https?://([\\w.-]+|\\[[\\w:.]+])(:\\d{1,5})?(/[^?#]*)?"));
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }
}
