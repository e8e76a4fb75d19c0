package io.sluice.connectors.format.json;

import com.fasterxml.jackson.core.JsonParseException;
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
  /** Each costs a new parser, so a message with more is rejected whole. */
  private static final int MOST_BROKEN_LINES = 100;

  private final MessageParser.Factory parsers;
  private final JsonValues values;
  private final BarePayloads bare;
  private final RowWriter writer;
  private final ShapeCache shapes;
  private @Nullable MessageParser current;

  /** How many events of the value in hand have been written. */
  private int written;

  JsonDecoder(
      MessageParser.Factory parsers, JsonValues values, BarePayloads bare, RowWriter writer) {
    this.parsers = parsers;
    this.values = values;
    this.bare = bare;
    this.writer = writer;
    this.shapes = new ShapeCache(writer);
  }

  @Override
  public void decode(byte[] payload) throws IOException {
    byte[] json = Payloads.withoutByteOrderMark(payload);
    int start = JsonBytes.afterSpace(json, 0);
    if (JsonBytes.startsEvents(json, start)) {
      readLines(json, start);
    } else {
      bare.decode(json, writer);
    }
  }

  /** Reads the values that follow one another, of which there is usually one. */
  private void readLines(byte[] message, int first) throws IOException {
    byte[] json = message;
    boolean quoted = false;
    int broken = 0;
    written = 0;
    for (int start = first; start < json.length; ) {
      MessageParser parser = parser();
      parser.begin(json, start, json.length);
      try {
        readValue(parser);
        start = JsonBytes.nextValue(json, parser.finish(start));
        written = 0;
      } catch (JsonProcessingException e) {
        if (!quoted) {
          quoted = true;
          json = JsonBytes.withNonFiniteAsJson(json, start, bare.isSchemaless());
          continue;
        }
        boolean follows = start > first;
        start = JsonBytes.nextLine(json, start, follows);
        if (written > 0 || ++broken > MOST_BROKEN_LINES || (!follows && start == json.length)) {
          throw JsonErrors.explain(e, parser);
        }
        writer.rejectPart(JsonErrors.explain(e, parser).getMessage());
      }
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

  /** Passes over the events that an earlier attempt has written. */
  private void readValue(MessageParser parser) throws IOException {
    JsonToken first = parser.nextToken();
    if (first == JsonToken.START_OBJECT) {
      readEvent(parser);
    } else if (first == JsonToken.START_ARRAY) {
      for (int element = 1; parser.nextToken() != JsonToken.END_ARRAY; element++) {
        if (!parser.isExpectedStartObjectToken()) {
          throw JsonErrors.notAnObject(element);
        }
        if (element <= written) {
          parser.skipChildren();
        } else {
          readEvent(parser);
          written++;
        }
      }
    } else {
      throw new JsonParseException(parser, "A line is not an object");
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
