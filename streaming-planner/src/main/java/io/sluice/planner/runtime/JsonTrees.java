package io.sluice.planner.runtime;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.sluice.core.convert.Casts;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.YieldPoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads JSON text into values as a schemaless field has them. */
public final class JsonTrees {
  /** The most objects and arrays inside each other that a function makes. */
  private static final int DEEPEST = 200;

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          // The keys are data, which a shared table of names would keep.
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private interface Reading<T> {
    T from(JsonParser parser) throws IOException;
  }

  private JsonTrees() {}

  /** JSON text stands for the value in it, and any other value for itself. */
  public static @Nullable Object parsed(Object value) {
    if (!(value instanceof String text)) {
      return value;
    }
    YieldPoint point = YieldPoint.current();
    return read(text, parser -> Optional.ofNullable(value(parser, point))).orElse(null);
  }

  /** The members of an object with their values as they are written, so that no digit is lost. */
  static Map<String, String> members(String object) {
    return read(
        object,
        parser -> {
          if (!parser.isExpectedStartObjectToken()) {
            throw DynamicValues.misfit(Casts.describe(object) + " is not an object");
          }
          Map<String, String> members = new LinkedHashMap<>();
          for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            parser.nextToken();
            int start = (int) parser.currentTokenLocation().getCharOffset();
            parser.skipChildren().finishToken();
            members.put(
                key, object.substring(start, (int) parser.currentLocation().getCharOffset()));
          }
          return members;
        });
  }

  private static <T> T read(String text, Reading<T> reading) {
    JsonBounds.checked(text, null, false);
    try (JsonParser parser = FACTORY.createParser(text.toCharArray())) {
      if (parser.nextToken() != null) {
        T value = reading.from(parser);
        if (parser.nextToken() == null) {
          return value;
        }
      }
      throw notJson(text);
    } catch (StreamConstraintsException e) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED, "JSON text has too long a number or key", e);
    } catch (IOException e) {
      throw notJson(text);
    }
  }

  /** Comparing, hashing and saving a value all take stack for each level. */
  static void checkDepth(int levels) {
    if (levels > DEEPEST) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED, "a value would be nested deeper than " + DEEPEST + " levels");
    }
  }

  private static SluiceException notJson(String text) {
    return DynamicValues.misfit(Casts.describe(text) + " is not an array or an object, nor JSON");
  }

  private static @Nullable Object value(JsonParser parser, YieldPoint point) throws IOException {
    point.pass();
    checkDepth(parser.getParsingContext().getNestingDepth());
    switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
          parser.nextToken();
          object.put(key, value(parser, point));
        }
        return object;
      }
      case START_ARRAY -> {
        List<@Nullable Object> array = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(value(parser, point));
        }
        return array;
      }
      case VALUE_NUMBER_INT -> {
        return parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
            ? (Object) parser.getDoubleValue()
            : (Object) parser.getLongValue();
      }
      case VALUE_NUMBER_FLOAT -> {
        return parser.getDoubleValue();
      }
      case VALUE_TRUE, VALUE_FALSE -> {
        return parser.getBooleanValue();
      }
      default -> {
        return parser.getValueAsString();
      }
    }
  }
}
