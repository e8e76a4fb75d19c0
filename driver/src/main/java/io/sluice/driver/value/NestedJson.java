package io.sluice.driver.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.sluice.driver.frame.JsonMember;
import io.sluice.driver.frame.ValueType;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a nested value as JSON: bytes in base64, and dates and times in ISO 8601. */
final class NestedJson {
  private static final JsonFactory JSON = new JsonFactory();

  private NestedJson() {}

  static String of(Object value, ValueType type) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      write(json, value, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(JsonGenerator json, @Nullable Object value, ValueType type)
      throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (type.kind()) {
      case ARRAY -> {
        json.writeStartArray();
        for (Object element : (List<?>) value) {
          write(json, element, type.member(0));
        }
        json.writeEndArray();
      }
      case STRUCT -> {
        json.writeStartObject();
        for (int i = 0; i < type.fields().size(); i++) {
          json.writeFieldName(type.fields().get(i).name());
          write(json, ((List<?>) value).get(i), type.member(i));
        }
        json.writeEndObject();
      }
      case DATETIME -> json.writeString(Instant.ofEpochMilli((Long) value).toString());
      case DATE, TIME -> json.writeString(Temporals.text((Long) value, type.kind()));
      case DECIMAL -> json.writeNumber(((BigDecimal) value).toPlainString());
      default -> {
        if (value instanceof JsonMember member) {
          json.writeRawValue(member.json());
        } else {
          json.writeObject(value);
        }
      }
    }
  }
}
