package io.sluice.connectors.format.sparkplug;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.sluice.connectors.support.Payloads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Walks the fields of a protobuf message, and refuses one that is not of the type asked for. */
final class ProtobufFields {
  /** A field can take two bytes of a message, and far more of memory. */
  private static final int MOST_FIELDS = 2_000_000;

  private final CodedInputStream input;
  private int fields;
  private int tag;

  ProtobufFields(byte[] message) {
    this.input = CodedInputStream.newInstance(message);
  }

  /** Goes to the next field, if the message has one. */
  boolean next() throws IOException {
    count();
    tag = input.readTag();
    return tag != 0;
  }

  int number() {
    return WireFormat.getTagFieldNumber(tag);
  }

  long varint() throws IOException {
    return expect(WireFormat.WIRETYPE_VARINT).readRawVarint64();
  }

  /** The values of a repeated field, which may be packed. */
  List<Long> varints() throws IOException {
    if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
      return List.of(varint());
    }
    List<Long> values = new ArrayList<>();
    int outer = enter();
    while (!input.isAtEnd()) {
      count();
      values.add(input.readRawVarint64());
    }
    leave(outer);
    return values;
  }

  float float32() throws IOException {
    return expect(WireFormat.WIRETYPE_FIXED32).readFloat();
  }

  double float64() throws IOException {
    return expect(WireFormat.WIRETYPE_FIXED64).readDouble();
  }

  String text() throws IOException {
    return expect(WireFormat.WIRETYPE_LENGTH_DELIMITED).readStringRequireUtf8();
  }

  byte[] bytes() throws IOException {
    return expect(WireFormat.WIRETYPE_LENGTH_DELIMITED).readByteArray();
  }

  /** Goes into the field's message, and gives what {@link #leave} needs. */
  int enter() throws IOException {
    return input.pushLimit(expect(WireFormat.WIRETYPE_LENGTH_DELIMITED).readRawVarint32());
  }

  void leave(int outer) {
    input.popLimit(outer);
  }

  void skip() throws IOException {
    if (!input.skipField(tag)) {
      throw new IOException("a group ends that has not begun");
    }
  }

  private void count() {
    if (++fields > MOST_FIELDS) {
      throw Payloads.reject(
          "The message has more than " + MOST_FIELDS + " fields; send smaller ones");
    }
  }

  private CodedInputStream expect(int wireType) throws IOException {
    if (WireFormat.getTagWireType(tag) != wireType) {
      throw new IOException("the value of field " + number() + " is not of its type");
    }
    return input;
  }
}
