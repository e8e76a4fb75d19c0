package io.sluice.connectors.format.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.List;

/** Reads messages of the type that the stream was defined with. */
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
    DynamicMessage message = WireMessages.parse(type, payload);
    writer.beginRow();
    for (ReadColumn column : read) {
      writer.set(column.field(), column.reader().read(message));
    }
    writer.endRow();
  }
}
