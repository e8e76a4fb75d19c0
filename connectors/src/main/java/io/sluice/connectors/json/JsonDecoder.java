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

/** Reads the events of a JSON message, token by token, and skips what no query reads. */
final class JsonDecoder implements Decoder {
  private final MessageParser messages;
  private final JsonValues values;
  private final RowWriter writer;

  JsonDecoder(JsonFactory factory, JsonValues values, RowWriter writer) {
    this.messages = new MessageParser(factory);
    this.values = values;
    this.writer = writer;
  }

  @Override
  public void decode(byte[] payload) throws IOException {
    JsonParser parser = messages.begin(payload);
    try {
      readMessage(parser);
    } catch (JsonProcessingException e) {
      throw JsonErrors.explain(e, parser);
    }
  }

  private void readMessage(JsonParser parser) throws IOException {
    JsonToken first = parser.nextToken();
    if (first == JsonToken.START_OBJECT) {
      readEvent(parser);
    } else if (first == JsonToken.START_ARRAY) {
      for (int element = 1; parser.nextToken() != JsonToken.END_ARRAY; element++) {
        if (!parser.isExpectedStartObjectToken()) {
          throw Payloads.reject("Element " + element + " of the array is not a JSON object");
        }
        readEvent(parser);
      }
    } else if (first == null) {
      throw Payloads.reject("The message is empty; it must be a JSON object or an array of them");
    } else {
      throw Payloads.reject("The message is not a JSON object or an array of them");
    }
    if (!messages.finish()) {
      throw Payloads.reject("More follows the first JSON value; send several events as one array");
    }
  }

  private void readEvent(JsonParser parser) throws IOException {
    int start = writer.wantsDocument() ? messages.offset() - 1 : 0;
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
      writer.setDocument(messages.textFrom(start));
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
