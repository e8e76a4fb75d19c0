package io.sluice.connectors.binding;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Template;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.Field;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A sink's {@code DATA_TEMPLATE}: the payload of a row, with each value escaped for its place. */
final class DataTemplate {
  /** The language of a payload. */
  enum BodyType {
    JSON("application/json"),
    TEXT("text/plain; charset=utf-8"),
    HTML("text/html; charset=utf-8"),
    XML("application/xml; charset=utf-8"),
    FORM("application/x-www-form-urlencoded");

    private final String contentType;

    BodyType(String contentType) {
      this.contentType = contentType;
    }
  }

  /** Hidden from readers, as many webhooks take their token in the body. */
  static final Option<String> TEXT =
      Option.text("DATA_TEMPLATE", "The payload, with {{.column}} for a row's values.");

  static final Option<BodyType> BODY_TYPE =
      Option.choice("BODY_TYPE", BodyType.class, "The language of DATA_TEMPLATE.");

  private static final ObjectReader STRICT_JSON =
      new ObjectMapper().reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final Template template;
  private final BodyType type;
  private final boolean isOneLine;

  /** The indexes of the places that are inside a JSON string. */
  private final BitSet quoted = new BitSet();

  private DataTemplate(Options options, boolean isOneLine) {
    this.template = new Template(options, TEXT, options.get(TEXT));
    this.isOneLine = isOneLine;
    boolean looksLikeJson =
        template.isOnlyJson() || template.sample("x").matches("(?s)\\s*[{\\[\"].*");
    this.type = options.find(BODY_TYPE).orElse(looksLikeJson ? BodyType.JSON : BodyType.TEXT);
    if (isJson()) {
      findStrings(options);
    } else if (isOneLine && template.sample("").matches("(?s).*[\r\n].*")) {
      throw options.refuse(
          TEXT, "a file holds one line for each row, so it cannot have a line break");
    }
  }

  /** Nothing for a sink that has none. The format is empty if its type has none. */
  static Optional<DataTemplate> of(Options options, String format, boolean toFile) {
    if (!options.isGiven(TEXT)) {
      if (options
          .find(BODY_TYPE)
          .filter(type -> type != BodyType.JSON || !format.equals("json"))
          .isPresent()) {
        throw options.refuse(BODY_TYPE, "it is the language of DATA_TEMPLATE, so give that too");
      }
      return Optional.empty();
    }
    if (!format.equals("json")) {
      throw options.refuse(
          TEXT,
          format.isEmpty()
              ? "this sink has columns, and no payload"
              : "it takes the place of the format, which is "
                  + format
                  + " here; give FORMAT='json'");
    }
    return Optional.of(new DataTemplate(options, toFile));
  }

  boolean isJson() {
    return type == BodyType.JSON;
  }

  Encoder encoder(List<Field> columns) {
    Function<List<@Nullable Object>, String> texts = template.bind(columns, this::spell);
    return new Encoder() {
      @Override
      public byte[] encode(List<@Nullable Object> values) {
        String text = texts.apply(values);
        // Values have no line break, and in JSON the template's own are only spacing.
        return (isOneLine ? text.replace('\n', ' ').replace('\r', ' ') : text)
            .getBytes(StandardCharsets.UTF_8);
      }

      @Override
      public String contentType() {
        return type.contentType;
      }
    };
  }

  /** Refuses a template that would not be JSON for every row. */
  private void findStrings(Options options) {
    StringBuilder sample = new StringBuilder();
    List<String> literals = template.literals();
    boolean inString = false;
    for (int place = 0; place < literals.size(); place++) {
      String literal = literals.get(place);
      for (int at = 0; at < literal.length(); at += literal.charAt(at) == '\\' ? 2 : 1) {
        inString ^= literal.charAt(at) == '"';
      }
      quoted.set(place, inString);
      sample.append(literal).append(place + 1 == literals.size() ? "" : inString ? "x" : "null");
    }
    if (!isValidJson(sample.toString())) {
      throw options.refuse(
          TEXT,
          "it must be one JSON value, with each place inside a string or where a value goes; for"
              + " other text give BODY_TYPE='text'");
    }
  }

  private static boolean isValidJson(String text) {
    try {
      return !STRICT_JSON.readTree(text).isMissingNode();
    } catch (JsonProcessingException e) {
      return false;
    }
  }

  private String spell(int place, Template.Value value) {
    return switch (type) {
      case JSON ->
          quoted.get(place)
              ? new String(JsonStringEncoder.getInstance().quoteAsString(value.text()))
              : JsonText.of(value.plain());
      case TEXT -> value.text().replace("\n", "\\n").replace("\r", "\\r");
      case HTML, XML -> asMarkup(value.text());
      case FORM -> URLEncoder.encode(value.text(), StandardCharsets.UTF_8);
    };
  }

  private static String asMarkup(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int letter : text.codePoints().toArray()) {
      if ("&<>\"'\t\r\n".indexOf(letter) >= 0) {
        escaped.append("&#").append(letter).append(';');
      } else {
        // XML has no spelling for these.
        escaped.appendCodePoint(
            letter < ' ' || letter == 0xFFFE || letter == 0xFFFF ? 0xFFFD : letter);
      }
    }
    return escaped.toString();
  }
}
