package io.sluice.connectors.format.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.List;

/** Parses each whole message, so that its fate is the same whichever fields are read. */
final class ProtobufDecoder implements Decoder {
  private record ReadColumn(int field, FieldReader reader) {}

  private final Descriptor type;
  private final RowWriter writer;
  private final List<ReadColumn> read = new ArrayList<>();

  ProtobufDecoder(Descriptor type, List<Field> columns, RowWriter writer) {
    this.type = type;
    this.writer = writer;
    for (Field column : columns) {
      int field = writer.field(column.name());
      if (field != RowWriter.UNREAD) {
        Field needed = new Field(column.name(), writer.type(field));
        read.add(new ReadColumn(field, FieldReader.of(type, needed)));
      }
    }
  }

  @Override
  public void decode(byte[] payload) {
    DynamicMessage message;
    try {
      message = DynamicMessage.parseFrom(type, payload);
    } catch (InvalidProtocolBufferException e) {
      throw reject(String.valueOf(e.getMessage()));
    }
    checkWireTypes(message);
    writer.beginRow();
    for (ReadColumn column : read) {
      writer.set(column.field(), column.reader().read(message));
    }
    writer.endRow();
  }

  // Protobuf sets aside a known field of the wrong type, which would then read as its default.
  private void checkWireTypes(DynamicMessage message) {
    Descriptor descriptor = message.getDescriptorForType();
    for (int number : message.getUnknownFields().asMap().keySet()) {
      FieldDescriptor field = descriptor.findFieldByNumber(number);
      if (field != null) {
        throw reject("the value of the field " + field.getName() + " is not of its type");
      }
    }
    for (FieldDescriptor field : descriptor.getFields()) {
      if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE) {
        continue;
      }
      if (field.isRepeated()) {
        ((List<?>) message.getField(field)).forEach(part -> checkWireTypes((DynamicMessage) part));
      } else if (message.hasField(field)) {
        checkWireTypes((DynamicMessage) message.getField(field));
      }
    }
  }

  private SluiceException reject(String reason) {
    return Payloads.reject("The message is not a protobuf " + type.getName() + ": " + reason);
  }
}
