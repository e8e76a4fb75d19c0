package io.sluice.core.convert;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes values as compact JSON. */
public final class JsonText {
  // Nesting is limited where values are read.
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

  /** Writes one value. */
  @FunctionalInterface
  public interface Content {
    void writeTo(JsonGenerator generator) throws IOException;
  }

  private JsonText() {}

  /** A boxed value as its cast to ANY is written. */
  public static String of(@Nullable Object value, DataType type) {
    return of(Casts.toAny(value, type));
  }

  /** A value that needs no type to be understood, as {@link PlainValues} gives them. */
  public static String of(@Nullable Object value) {
    try {
      return write(generator -> writeValue(value, generator));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The value in UTF-8, in which half of a surrogate pair is escaped and not lost. */
  public static byte[] bytes(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator generator = FACTORY.createGenerator(bytes)) {
      writeValue(value, generator);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static String write(Content content) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = FACTORY.createGenerator(text)) {
      content.writeTo(generator);
    }
    return text.toString();
  }

  private static void writeValue(@Nullable Object value, JsonGenerator generator)
      throws IOException {
    // The usual scalars come first, since a failing test for an interface is slow.
    if (value instanceof String || value instanceof Number) {
      generator.writeObject(value);
    } else if (value instanceof Map<?, ?> map) {
      generator.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        generator.writeFieldName(String.valueOf(entry.getKey()));
        writeValue(entry.getValue(), generator);
      }
      generator.writeEndObject();
    } else if (value instanceof List<?> list) {
      generator.writeStartArray();
      for (Object element : list) {
        writeValue(element, generator);
      }
      generator.writeEndArray();
    } else if (value instanceof Bytes bytes) {
      generator.writeBinary(bytes.toArray());
    } else if (value instanceof Temporal) {
      generator.writeString(PlainValues.text(value));
    } else {
      generator.writeObject(value);
    }
  }
}
