package io.sluice.connectors.format.avro;

import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import java.io.EOFException;
import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * One payload that is being read. No length or count in it can make the reader take more time or
 * memory than its size warrants.
 */
final class AvroInput {
  /** A null or an empty record takes no bytes, so a few bytes can announce billions of them. */
  private static final long VALUES_PER_BYTE = 4;

  private static final long FREE_VALUES = 1_000;

  private static final int LETTERS_PER_VALUE = 64;

  private final int deepest;
  private BinaryDecoder binary = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private long valuesLeft;
  private int depth;

  AvroInput(int deepest) {
    this.deepest = deepest;
  }

  void begin(byte[] payload) {
    binary = DecoderFactory.get().binaryDecoder(payload, binary);
    valuesLeft = FREE_VALUES + VALUES_PER_BYTE * payload.length;
    depth = 0;
  }

  BinaryDecoder binary() {
    return binary;
  }

  /** Begins a record, an array or a map. */
  void enter() {
    if (++depth > deepest) {
      throw malformed("it is nested deeper than " + deepest + ", the limit of --max-json-nesting");
    }
  }

  void leave() {
    depth--;
  }

  /** How many values a name of the schema counts for, as JSON text repeats it at each use. */
  static int weightOf(String name) {
    return name.length() / LETTERS_PER_VALUE;
  }

  /** Called before so many values are read. */
  void expect(long values) {
    if (values < 0 || values > valuesLeft) {
      throw malformed("it announces far more values than it has bytes");
    }
    valuesLeft -= values;
  }

  /** The number of a union's branch or of an enum's symbol. */
  int readChoice(int choices) throws IOException {
    int choice = binary.readInt();
    if (choice < 0 || choice >= choices) {
      throw malformed("it takes choice %d of a union or enum of %d".formatted(choice, choices));
    }
    return choice;
  }

  boolean readBoolean() throws IOException {
    byte value = readFixed(1)[0];
    if (value != 0 && value != 1) {
      throw malformed("a boolean is " + value);
    }
    return value == 1;
  }

  byte[] readBytes() throws IOException {
    return readFixed(binary.readLong());
  }

  byte[] readFixed(long length) throws IOException {
    if (length < 0 || length > binary.inputStream().available()) {
      throw new EOFException();
    }
    byte[] bytes = new byte[(int) length];
    binary.readFixed(bytes);
    return bytes;
  }

  String readString() throws IOException {
    String text = Payloads.strictText(readBytes());
    if (text == null) {
      throw malformed("a string is not UTF-8");
    }
    return text;
  }

  static SluiceException malformed(String reason) {
    return Payloads.reject("The message is not a record of its Avro schema: " + reason);
  }
}
