package io.sluice.connectors.format.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages of a type that the stream was not defined with. As with JSON, a column that the
 * type lacks is NULL, and a value of another type is converted or reported.
 */
final class NamedFieldsDecoder implements Decoder {
  private final Descriptor type;
  private final RowWriter writer;
  private final List<FieldReader> readers = new ArrayList<>();

  /** With no declared columns it reads every field. */
  NamedFieldsDecoder(Descriptor type, List<Field> declared, RowWriter writer) {
    this.type = type;
    this.writer = writer;
    for (Field implied :
        type.getFields().isEmpty() ? List.<Field>of() : ImpliedTypes.columnsOf(type)) {
      if (writer.wantsDocument() || writer.field(implied.name()) != RowWriter.UNREAD) {
        readers.add(readerOf(implied, declared));
      }
    }
  }

  @Override
  public void decode(byte[] payload) {
    DynamicMessage message = WireMessages.parse(type, payload);
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (FieldReader reader : readers) {
      values.put(reader.field().getName(), reader.read(message));
    }
    writer.addRow(values);
  }

  private FieldReader readerOf(Field implied, List<Field> declared) {
    DataType wanted =
        declared.stream()
            .filter(column -> column.name().equalsIgnoreCase(implied.name()))
            .findFirst()
            .orElse(implied)
            .type();
    try {
      return FieldReader.of(type, new Field(implied.name(), wanted));
    } catch (SluiceException disagreement) {
      return FieldReader.of(type, implied);
    }
  }
}
