package io.sluice.connectors.sink.http;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkContext;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.Template;
import io.sluice.connectors.support.Login;
import io.sluice.connectors.support.PayloadWriter;
import io.sluice.connectors.tls.Tls;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code TYPE='http'}: sends each row, or each batch of rows, to a URL. */
public final class HttpSinkType implements SinkType {
  private static final Pattern LOGIN =
      Pattern.compile("(?<=//)[^/?#]*(?=@)|(?<=//)[^/:@]*:(?!\\d+(/|$)).*(?=@)");
  private static final Pattern SECRET =
      Pattern.compile(
          "([?&][^=&]{0,60}(?:pass|pwd|secret|token|key|sig|auth|code)[^=&]{0,60}=)[^&]*",
          Pattern.CASE_INSENSITIVE);
  private static final String URL_FORM =
      "a URL such as 'https://host/path'; a login goes in a connection's USERNAME and PASSWORD";
  private static final int LARGEST_PORT = 65_535;

  private static final Option<String> TARGET = DATASOURCE.maskedBy(HttpSinkType::mask);
  private static final Option<String> URL =
      Option.text("URL", "What the DATASOURCE of each sink starts from.")
          .where(
              text -> parse(text).filter(url -> url.getRawQuery() == null).isPresent(),
              URL_FORM + ", and parameters in DATASOURCE")
          .maskedBy(HttpSinkType::mask)
          .address();
  private static final Option<Duration> TIMEOUT =
      Option.duration("TIMEOUT", "How long one request may take.")
          .where(
              time -> time.toMillis() >= 100 && time.compareTo(Duration.ofHours(1)) <= 0,
              "a duration from '100ms' to '1h'")
          .withDefault("10s");

  @Override
  public String name() {
    return "http";
  }

  @Override
  public List<Option<?>> sinkOptions() {
    return List.of(
        TARGET,
        TIMEOUT,
        Requests.METHOD,
        Requests.HEADERS,
        Requests.BATCH_SIZE,
        Requests.LINGER_INTERVAL,
        Requests.SEND_SINGLE);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return Stream.of(List.<Option<?>>of(URL, TIMEOUT, Requests.HEADERS), Login.OPTIONS, Tls.OPTIONS)
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public void checkConnection(Options connection, Environment environment) {
    Login.httpAuthorization(connection, environment);
    if (Tls.isConfigured(connection)) {
      new Tls(connection, environment).newContext();
    }
  }

  @Override
  public Sink define(SinkContext context) {
    Options options = context.options();
    checkConnection(options, context.environment());
    Template target = Template.ofAddress(options, TARGET, target(options));
    if (!target.isConstant() && !target.literals().get(0).matches("(?s)\\w+://[^/?#]+[/?].*")) {
      throw options.refuse(
          TARGET,
          "a template can only be in the path and the query, so that no row chooses the server");
    }
    URI url =
        parse(target.sample("x"))
            .orElseThrow(() -> options.refuse(TARGET, "it must be " + URL_FORM));
    HttpEndpoint endpoint =
        new HttpEndpoint(url, options.get(TIMEOUT), options, context.environment());
    Requests requests =
        new Requests(
            options, target, Login.httpAuthorization(options, context.environment()).isPresent());
    return Sink.of(
        requests::addresses,
        (rows, addresses) ->
            new PayloadWriter<>(
                rows.encoder(),
                addresses,
                new Poster(endpoint, requests, rows.encoder().contentType())));
  }

  private static String target(Options options) {
    if (!options.isGiven(URL)) {
      return options.get(TARGET);
    }
    String given = options.find(TARGET).orElse("");
    if (given.isEmpty() || given.startsWith("?")) {
      return options.get(URL) + given;
    }
    String base = options.get(URL).replaceFirst("/$", "");
    if (!given.matches("(?s)\\w+://.*")) {
      return base + "/" + given.replaceFirst("^/", "");
    }
    if (!(given + "/").startsWith(base + "/") && !given.startsWith(base + "?")) {
      throw options.refuse(TARGET, "it must be a path under the connection's URL");
    }
    return given;
  }

  private static Optional<URI> parse(String text) {
    try {
      return Optional.of(new URI(text))
          .filter(url -> String.valueOf(url.getScheme()).matches("(?i)https?"))
          .filter(HttpSinkType::namesServer);
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  /** {@link URI} finds no host in a name with an underscore, as containers often have. */
  private static boolean namesServer(URI url) {
    URI plain =
        URI.create("//" + Objects.requireNonNullElse(url.getRawAuthority(), "@").replace('_', 'x'));
    return plain.getHost() != null
        && plain.getRawUserInfo() == null
        && plain.getPort() <= LARGEST_PORT;
  }

  private static String mask(String url) {
    return SECRET.matcher(LOGIN.matcher(url).replaceFirst("******")).replaceAll("$1******");
  }
}
