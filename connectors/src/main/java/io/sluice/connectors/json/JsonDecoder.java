package io.sluice.connectors.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Reads the events of a JSON message, token by token, and skips what no query reads. */
final class JsonDecoder implements Decoder {
  private final JsonFactory factory;
  private final JsonValues values;
  private final RowWriter writer;

  JsonDecoder(JsonFactory factory, JsonValues values, RowWriter writer) {
    this.factory = factory;
    this.values = values;
    this.writer = writer;
  }

  @Override
  public void decode(byte[] payload) throws IOException {
    byte[] json = Payloads.withoutByteOrderMark(payload);
    try (JsonParser parser = factory.createParser(json)) {
      try {
        readMessage(parser, json);
      } catch (JsonProcessingException e) {
        throw JsonErrors.explain(e, parser);
      }
    }
  }

  private void readMessage(JsonParser parser, byte[] json) throws IOException {
    JsonToken first = parser.nextToken();
    if (first == JsonToken.START_OBJECT) {
      readEvent(parser, json);
    } else if (first == JsonToken.START_ARRAY) {
      for (int element = 1; parser.nextToken() != JsonToken.END_ARRAY; element++) {
        if (!parser.isExpectedStartObjectToken()) {
          throw Payloads.reject("Element " + element + " of the array is not a JSON object");
        }
        readEvent(parser, json);
      }
    } else if (first == null) {
      throw Payloads.reject("The message is empty; it must be a JSON object or an array of them");
    } else {
      throw Payloads.reject("The message is not a JSON object or an array of them");
    }
    if (parser.nextToken() != null) {
      throw Payloads.reject("More follows the first JSON value; send several events as one array");
    }
  }

  private void readEvent(JsonParser parser, byte[] json) throws IOException {
    int start = writer.wantsDocument() ? (int) parser.currentLocation().getByteOffset() - 1 : 0;
    writer.beginRow();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      JsonToken token = parser.nextToken();
      int field = writer.field(name);
      if (field == RowWriter.UNREAD) {
        parser.skipChildren();
      } else {
        readField(parser, token, field);
      }
    }
    if (writer.wantsDocument()) {
      int end = (int) parser.currentLocation().getByteOffset();
      writer.setDocument(new String(json, start, end - start, StandardCharsets.UTF_8));
    }
    writer.endRow();
  }

  private void readField(JsonParser parser, JsonToken token, int field) throws IOException {
    DataType type = writer.type(field);
    if (token == JsonToken.VALUE_NUMBER_INT
        && type.kind() != TypeKind.STRING
        && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
      writer.setLong(field, parser.getLongValue());
    } else if (token == JsonToken.VALUE_NUMBER_FLOAT
        && type.kind() == TypeKind.FLOAT
        && Double.isFinite(parser.getDoubleValue())) {
      writer.setDouble(field, parser.getDoubleValue());
    } else {
      writer.set(field, values.read(parser, type));
    }
  }
}
