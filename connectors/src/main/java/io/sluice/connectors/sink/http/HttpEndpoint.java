package io.sluice.connectors.sink.http;

import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.Login;
import io.sluice.connectors.tls.Tls;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Optional;

/** How to reach and log in to a URL. */
record HttpEndpoint(URI url, Duration timeout, Options options, Environment environment) {
  /** Basic for a user; a password with no user is a bearer token. */
  static Optional<String> authorization(Options options, Environment environment) {
    Optional<String> password = Login.password(options, environment);
    Optional<String> user = options.find(Login.USERNAME);
    if (user.isPresent()) {
      return Optional.of("Basic " + Login.basic(user.get(), password.orElse("")));
    }
    if (password.isPresent() && !password.get().matches("[!-~]+")) {
      throw options.refuse(
          Login.USERNAME,
          "without it the password is sent as a bearer token, which must be ASCII with no spaces");
    }
    return password.map(token -> "Bearer " + token);
  }

  HttpClient newClient() {
    HttpClient.Builder client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(timeout);
    if (Tls.isConfigured(options)) {
      client.sslContext(new Tls(options, environment).newContext());
    }
    return client.build();
  }

  HttpRequest.Builder newRequest(String contentType) {
    HttpRequest.Builder request = HttpRequest.newBuilder(url).header("Content-Type", contentType);
    authorization(options, environment).ifPresent(login -> request.header("Authorization", login));
    return request;
  }

  @Override
  public String toString() {
    return Addresses.mask(url.toString());
  }
}
