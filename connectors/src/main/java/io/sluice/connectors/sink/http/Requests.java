package io.sluice.connectors.sink.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.Template;
import io.sluice.connectors.support.Payload;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the requests of one sink look like: their method, URL, headers and batches. */
final class Requests {
  enum Method {
    POST,
    PUT,
    PATCH,
    DELETE,
    GET,
    HEAD
  }

  /** Where a row goes, with the values of the headers in their order. */
  record Address(String url, List<String> headers) {}

  static final Option<Method> METHOD =
      Option.choice("METHOD", Method.class, "The method of each request.").withDefault("post");

  static final Option<Map<String, String>> HEADERS =
      Option.of(
              "HEADERS",
              "a JSON object of names and texts, as in '{\"X-Key\": \"value\"}'",
              Requests::parseHeaders,
              "More headers for each request.")
          .maskedBy(Requests::maskHeaders);

  static final Option<Long> BATCH_SIZE =
      Option.number("BATCH_SIZE", 1, 100_000, "The most rows in one request.").visible();

  static final Option<Duration> LINGER_INTERVAL =
      Option.duration("LINGER_INTERVAL", "How long a row may wait for its batch to fill.")
          .where(
              time -> !time.isNegative() && time.compareTo(Duration.ofHours(1)) <= 0,
              "a duration from '0s' to '1h'");

  static final Option<Boolean> SEND_SINGLE =
      Option.flag("SEND_SINGLE", "Whether each row is a request of its own.");

  private static final int USUAL_BATCH = 1000;
  private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

  /** These frame the request, so the client alone may set them. */
  private static final Set<String> RESERVED =
      Set.of("connection", "content-length", "expect", "host", "transfer-encoding", "upgrade");

  private final Options options;
  private final Template url;
  private final Map<String, Template> headers = new LinkedHashMap<>();
  private final boolean batches;

  Requests(Options options, Template url, boolean hasLogin) {
    this.options = options;
    this.url = url;
    options
        .find(HEADERS)
        .orElse(Map.of())
        .forEach((name, value) -> addHeader(name, value, hasLogin));
    boolean asksForBatches = options.find(BATCH_SIZE).orElse(1L) > 1 || !linger().isZero();
    this.batches = !options.find(SEND_SINGLE).orElse(!asksForBatches);
    if (asksForBatches && !batches) {
      throw options.refuse(
          SEND_SINGLE, "BATCH_SIZE and LINGER_INTERVAL put several rows in a request");
    }
    if (batches && !hasBody()) {
      throw options.refuse(METHOD, "it sends no body, and so cannot carry a batch");
    }
  }

  Method method() {
    return options.get(METHOD);
  }

  boolean hasBody() {
    return method() != Method.GET && method() != Method.HEAD;
  }

  int rowsEach() {
    return batches ? options.find(BATCH_SIZE).map(Long::intValue).orElse(USUAL_BATCH) : 1;
  }

  Duration linger() {
    return options.find(LINGER_INTERVAL).orElse(Duration.ZERO);
  }

  boolean hasOnePath() {
    return url.isConstant() || url.literals().get(0).contains("?");
  }

  List<String> headerNames() {
    return List.copyOf(headers.keySet());
  }

  /** Refuses rows that do not fit the templates, or cannot be put in a batch. */
  Function<List<@Nullable Object>, Address> addresses(SinkRows rows) {
    String contentType = rows.encoder().contentType();
    if (batches && !isJson(contentType) && !contentType.startsWith("text/plain")) {
      throw options.refuse(
          Stream.<Option<?>>of(BATCH_SIZE, LINGER_INTERVAL)
              .filter(options::isGiven)
              .findFirst()
              .orElse(SEND_SINGLE),
          "a batch is a JSON array, or lines of BODY_TYPE='text', and these rows are "
              + contentType);
    }
    Function<List<@Nullable Object>, String> urls =
        url.addresses(
            rows.columns(), value -> Template.percentEncode(value, Requests::isUnreserved));
    List<Function<List<@Nullable Object>, String>> values =
        headers.values().stream()
            .map(
                header ->
                    header.addresses(
                        rows.columns(),
                        value ->
                            Template.percentEncode(
                                value, letter -> letter >= ' ' && letter <= '~')))
            .toList();
    long usual = hollowSegments(url.sample("x"));
    return row -> {
      String text = urls.apply(row);
      if (!url.isConstant() && hollowSegments(text) > usual) {
        throw new SluiceException(
            ErrorCode.INVALID_VALUE,
            "It has no URL: a value for its path is empty, '.' or '..', which would name another"
                + " resource");
      }
      return new Address(text, values.stream().map(value -> value.apply(row)).toList());
    };
  }

  byte[] body(List<Payload<Address>> rows, String contentType) {
    if (!batches) {
      return rows.get(0).body();
    }
    boolean isArray = isJson(contentType);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (Payload<Address> row : rows) {
      if (isArray) {
        body.write(body.size() == 0 ? '[' : ',');
      }
      body.writeBytes(row.body());
      if (!isArray) {
        body.write('\n');
      }
    }
    if (isArray) {
      body.write(']');
    }
    return body.toByteArray();
  }

  private void addHeader(String name, String value, boolean hasLogin) {
    if (!HEADER_NAME.matcher(name).matches() || RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
      throw options.refuse(
          HEADERS,
          "each name must be that of a header, and none of "
              + String.join(", ", new TreeSet<>(RESERVED)));
    }
    if (hasLogin && name.equalsIgnoreCase("Authorization")) {
      throw options.refuse(HEADERS, "the connection's login sets Authorization too; keep one");
    }
    Template template = Template.ofAddress(options, HEADERS, value);
    if (!template.sample("").matches("[\t -~]*")) {
      throw options.refuse(HEADERS, "the value of " + name + " must be one line of ASCII");
    }
    headers.put(name, template);
  }

  private static boolean isJson(String contentType) {
    return contentType.startsWith("application/json");
  }

  private static boolean isUnreserved(int letter) {
    return letter < 0x80 && (Character.isLetterOrDigit(letter) || "-._~".indexOf(letter) >= 0);
  }

  /** How many segments of the path a server would drop or go up by. */
  private static long hollowSegments(String url) {
    int query = url.indexOf('?');
    return Stream.of((query < 0 ? url : url.substring(0, query)).split("/", -1))
        .filter(segment -> segment.isEmpty() || segment.equals(".") || segment.equals(".."))
        .count();
  }

  private static Optional<Map<String, String>> parseHeaders(String text) {
    Map<String, String> headers = new LinkedHashMap<>();
    try (JsonParser json = new JsonFactory().createParser(text)) {
      boolean isObject = json.nextToken() == JsonToken.START_OBJECT;
      for (String name; isObject && (name = json.nextFieldName()) != null; ) {
        JsonToken value = json.nextToken();
        if (!value.isScalarValue()
            || value == JsonToken.VALUE_NULL
            || headers.put(name, json.getText()) != null) {
          return Optional.empty();
        }
      }
      return isObject && json.nextToken() == null ? Optional.of(headers) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Any value may be a password. */
  private static String maskHeaders(String text) {
    Optional<Map<String, String>> headers = parseHeaders(text);
    headers.ifPresent(all -> all.replaceAll((name, value) -> Addresses.MASK));
    return headers.map(JsonText::of).orElse(Addresses.MASK);
  }
}
