package io.sluice.connectors.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the events of a JSON message, token by token, and skips what no query reads. */
final class JsonDecoder implements Decoder {
  private final MessageParser.Factory parsers;
  private final JsonValues values;
  private final RowWriter writer;
  private final ShapeCache shapes;
  private @Nullable MessageParser current;

  JsonDecoder(MessageParser.Factory parsers, JsonValues values, RowWriter writer) {
    this.parsers = parsers;
    this.values = values;
    this.writer = writer;
    this.shapes = new ShapeCache(writer);
  }

  @Override
  public void decode(byte[] payload) throws IOException {
    MessageParser parser = parser();
    parser.begin(payload);
    try {
      readMessage(parser);
    } catch (JsonProcessingException e) {
      throw JsonErrors.explain(e, parser);
    }
  }

  private MessageParser parser() throws IOException {
    if (current == null || !current.canGoOn()) {
      if (current != null) {
        current.close();
      }
      current = parsers.newParser();
    }
    return current;
  }

  private void readMessage(MessageParser parser) throws IOException {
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
    if (!parser.finish()) {
      throw Payloads.reject("More follows the first JSON value; send several events as one array");
    }
  }

  private void readEvent(MessageParser parser) throws IOException {
    int start = parser.tokenEnd() - 1;
    writer.beginRow();
    for (ShapeCache.Member member = shapes.first(parser);
        member != null;
        member = shapes.after(member, parser)) {
      readField(parser, member.field());
    }
    if (writer.wantsDocument()) {
      writer.setDocument(parser.textFrom(start));
    }
    writer.endRow();
  }

  private void readField(JsonParser parser, int field) throws IOException {
    JsonToken token = parser.currentToken();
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
