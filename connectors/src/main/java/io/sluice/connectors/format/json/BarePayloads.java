package io.sluice.connectors.format.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.NonFinite;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a message that is a value and no object, as {@code 21.5} and {@code ON} are. It fills a
 * stream's one column, or the field {@code self} of a schemaless one. Immutable.
 */
final class BarePayloads {
  private static final Field SELF = new Field("self", DataType.ANY);

  private static final Pattern SCALAR =
      Pattern.compile(
          "-?(0|[1-9]\\d*+)(\\.\\d++)?([eE][-+]?\\d++)?|true|false|null|\"([^\"\\\\]++|\\\\.)*+\"");

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cntrl}&&[^\\t\\r\\n\\e]]");

  private final JsonFactory parsers;
  private final List<Field> columns;
  private final Converter converter;
  private final Predicate<String> takesText;

  /** Text that is not JSON is a value only if {@code takesText} says so. */
  BarePayloads(JsonFactory parsers, List<Field> columns, Times times, Predicate<String> takesText) {
    this.parsers = parsers;
    this.columns = columns;
    this.converter = new Converter(times, Set.of(Converter.Demand.NAMED_FIELDS));
    this.takesText = takesText;
  }

  boolean isSchemaless() {
    return columns.isEmpty();
  }

  void decode(byte[] payload, RowWriter writer) throws IOException {
    String text = Payloads.text(payload).strip();
    if (text.isEmpty()) {
      throw Payloads.reject("The message is empty; it must be a JSON object or an array of them");
    }
    if (columns.size() > 1 || CONTROL.matcher(text).find()) {
      throw notEvents(text);
    }
    if (text.lines().allMatch(line -> line.isBlank() || SCALAR.matcher(line.strip()).matches())) {
      for (Iterator<String> lines = text.lines().filter(line -> !line.isBlank()).iterator();
          lines.hasNext(); ) {
        write(read(lines.next()), writer);
      }
    } else if (text.startsWith("[")) {
      write(read(text), writer);
    } else {
      write(asText(text), writer);
    }
  }

  private @Nullable Object read(String json) throws IOException {
    try (JsonParser parser = parsers.createParser(json)) {
      parser.nextToken();
      Object value = new JsonValues(false).read(parser, column().type());
      if (value instanceof List<?> list && list.stream().anyMatch(Map.class::isInstance)) {
        throw JsonErrors.notAnObject(1);
      }
      return parser.nextToken() == null ? value : asText(json);
    } catch (JsonParseException notJson) {
      return asText(json);
    } catch (StreamConstraintsException tooLarge) {
      throw notEvents(json);
    }
  }

  private @Nullable String asText(String text) throws IOException {
    if (!takesText.test(text)) {
      throw notEvents(text);
    }
    return isSchemaless() && NonFinite.isNaN(text) ? null : text;
  }

  /** A value that does not fit is no event, whether or not a query reads it. */
  private void write(@Nullable Object value, RowWriter writer) {
    Field column = column();
    try {
      var unused = converter.convert(value, column.type());
    } catch (Mismatch mismatch) {
      throw Payloads.reject(
          "The message is not a JSON object, nor a value for the stream's one column. "
              + mismatch.describe(column.name()));
    }
    writer.addRow(Collections.singletonMap(column.name(), value));
  }

  private Field column() {
    return isSchemaless() ? SELF : columns.get(0);
  }

  private SluiceException notEvents(String text) throws IOException {
    try (JsonParser parser = parsers.createParser(text)) {
      try {
        boolean array = parser.nextToken() == JsonToken.START_ARRAY;
        parser.skipChildren();
        parser.nextToken();
        return array
            ? JsonErrors.notAnObject(1)
            : Payloads.reject(
                "The message is not a JSON object or an array of them; a bare value needs a stream"
                    + " of one column, or with ()");
      } catch (JsonProcessingException e) {
        return JsonErrors.explain(e, parser);
      }
    }
  }
}
