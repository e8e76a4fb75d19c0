package io.sluice.connectors.format.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.core.convert.JsonText;
import io.sluice.core.convert.Names;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds as much of a JSON value as a type needs, in the form that loses least for that type. */
final class JsonValues {
  private static final int LONGEST_EXPONENT = 9;

  private final boolean strict;
  private final IdentityHashMap<DataType, Map<String, DataType>> structs = new IdentityHashMap<>();

  JsonValues(boolean strict) {
    this.strict = strict;
  }

  /** Reads the value that starts at the current token. */
  @Nullable Object read(JsonParser parser, DataType type) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_STRING) {
      return parser.getText();
    }
    if (token == JsonToken.VALUE_NULL) {
      return null;
    }
    if (type.kind() == TypeKind.STRING && !strict) {
      return token.isScalarValue()
          ? parser.getText()
          : JsonText.write(generator -> copy(parser, generator));
    }
    return switch (token) {
      case START_OBJECT -> readObject(parser, type);
      case START_ARRAY -> readArray(parser, type);
      case VALUE_NUMBER_INT -> parser.getNumberValue();
      case VALUE_NUMBER_FLOAT -> readFraction(parser, type);
      default -> parser.getBooleanValue();
    };
  }

  private Map<String, @Nullable Object> readObject(JsonParser parser, DataType type)
      throws IOException {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      DataType memberType = memberType(type, name);
      if (memberType == null) {
        parser.skipChildren();
      } else {
        members.put(name, read(parser, memberType));
      }
    }
    return members;
  }

  private @Nullable DataType memberType(DataType type, String name) {
    return switch (type.kind()) {
      case ANY -> type;
      case STRUCT -> structs.computeIfAbsent(type, JsonValues::byFoldedName).get(Names.fold(name));
      default -> null;
    };
  }

  private List<@Nullable Object> readArray(JsonParser parser, DataType type) throws IOException {
    List<@Nullable Object> elements = new ArrayList<>();
    if (type.kind() != TypeKind.ARRAY && type.kind() != TypeKind.ANY) {
      parser.skipChildren();
      return elements;
    }
    DataType elementType = type.kind() == TypeKind.ANY ? type : type.element();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(read(parser, elementType));
    }
    return elements;
  }

  private static Object readFraction(JsonParser parser, DataType type) throws IOException {
    if ((type.kind() == TypeKind.FLOAT || type.kind() == TypeKind.ANY)
        && Double.isFinite(parser.getDoubleValue())) {
      return parser.getDoubleValue();
    }
    String text = parser.getText();
    int exponent = Math.max(text.indexOf('e'), text.indexOf('E'));
    // BigDecimal would throw, and so make the message's fate depend on who reads the field.
    boolean beyondBigDecimal = exponent >= 0 && text.length() - exponent > LONGEST_EXPONENT + 1;
    return beyondBigDecimal ? text : new BigDecimal(text);
  }

  /** Unlike Jackson's own copy, this keeps the digits of each number. */
  private static void copy(JsonParser parser, JsonGenerator generator) throws IOException {
    int depth = 0;
    for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
      if (token.isNumeric()) {
        generator.writeNumber(parser.getText());
      } else {
        generator.copyCurrentEvent(parser);
      }
      if (token.isStructStart()) {
        depth++;
      } else if (token.isStructEnd() && --depth == 0) {
        return;
      }
    }
  }

  private static Map<String, DataType> byFoldedName(DataType struct) {
    return struct.fields().stream()
        .collect(Collectors.toMap(field -> Names.fold(field.name()), Field::type));
  }
}
