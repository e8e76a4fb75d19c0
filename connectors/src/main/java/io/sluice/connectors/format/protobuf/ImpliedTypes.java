package io.sluice.connectors.format.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The columns that a message has when a stream declares none. */
final class ImpliedTypes {
  /** Messages that each use the next one twice would otherwise have billions. */
  private static final int MOST_FIELDS = 10_000;

  private static final int DEEPEST = 100;

  private final Deque<Descriptor> enclosing = new ArrayDeque<>();
  private int fieldCount;

  private ImpliedTypes() {}

  static List<Field> columnsOf(Descriptor message) {
    if (message.getFields().isEmpty()) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, "The message " + message.getName() + " has no fields");
    }
    return new ImpliedTypes().fieldsOf(message);
  }

  static boolean isTimestamp(Descriptor message) {
    return message.getFullName().equals("google.protobuf.Timestamp");
  }

  /** Whether the message only makes a scalar optional, as Int32Value does. */
  static boolean isWrapper(Descriptor message) {
    return message.getFile().getName().equals("google/protobuf/wrappers.proto");
  }

  private List<Field> fieldsOf(Descriptor message) {
    enclosing.push(message);
    fieldCount += message.getFields().size();
    if (fieldCount > MOST_FIELDS || enclosing.size() > DEEPEST) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The message %s has too many nested fields; declare the columns that you need"
              .formatted(enclosing.getLast().getName()));
    }
    List<Field> fields = new ArrayList<>();
    for (FieldDescriptor field : message.getFields()) {
      DataType single = typeOf(field);
      fields.add(new Field(field.getName(), field.isRepeated() ? DataType.array(single) : single));
    }
    enclosing.pop();
    return fields;
  }

  private DataType typeOf(FieldDescriptor field) {
    return switch (field.getJavaType()) {
      case INT, LONG -> DataType.BIGINT;
      case FLOAT, DOUBLE -> DataType.FLOAT;
      case BOOLEAN -> DataType.BOOLEAN;
      case STRING, ENUM -> DataType.STRING;
      case BYTE_STRING -> DataType.BYTEA;
      case MESSAGE -> typeOf(field.getMessageType());
    };
  }

  private DataType typeOf(Descriptor message) {
    if (isTimestamp(message)) {
      return DataType.DATETIME;
    }
    if (isWrapper(message)) {
      return typeOf(message.getFields().get(0));
    }
    // No STRUCT can hold itself or nothing, so these are JSON text.
    if (enclosing.contains(message) || message.getFields().isEmpty()) {
      return DataType.STRING;
    }
    return DataType.struct(fieldsOf(message));
  }
}
