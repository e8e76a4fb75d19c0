package io.sluice.connectors.format.avro;

import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.jspecify.annotations.Nullable;

/** Reads each whole record, so that its fate is the same whichever fields are wanted. */
final class AvroDecoder implements Decoder {
  private record Target(int field, ValueReaders.ValueReader reader) {}

  private final RowWriter writer;
  private final AvroInput input;

  /** For each kind of record that a payload can be. A union has several. */
  private final List<List<ValueReaders.FieldRead>> kinds = new ArrayList<>();

  private final List<List<Target>> targets = new ArrayList<>();

  /** For each kind, why it is rejected, or null. */
  private final List<@Nullable String> refusals = new ArrayList<>();

  private final boolean union;

  AvroDecoder(Schema written, @Nullable Schema reader, int deepest, RowWriter writer) {
    this.writer = writer;
    this.input = new AvroInput(deepest);

    this.union = written.isUnion();
    ValueReaders readers = new ValueReaders(deepest);
    for (Schema branch : AvroSchemas.branches(written)) {
      String refusal = refusalOf(branch, reader);
      refusals.add(refusal);
      List<ValueReaders.FieldRead> fields =
          refusal == null ? readers.fields(branch, reader, this::typeOf) : List.of();
      kinds.add(fields);
      targets.add(
          fields.stream()
              .map(field -> new Target(writer.field(field.name()), field.reader()))
              .toList());
    }
  }

  @Override
  public void decode(byte[] payload) throws IOException {
    try {
      read(payload);
    } catch (SluiceException e) {
      // A record may begin with these bytes too, so they count only once it has failed.
      int magic = DataFileConstants.MAGIC.length;
      if (payload.length > magic
          && Arrays.equals(payload, 0, magic, DataFileConstants.MAGIC, 0, magic)) {
        throw Payloads.reject(
            "The message is an Avro container file, and FORMAT='avro' reads one bare record");
      }
      throw e;
    }
  }

  private void read(byte[] payload) throws IOException {
    input.begin(payload);
    try {
      int kind = union ? input.readChoice(kinds.size()) : 0;
      String refusal = refusals.get(kind);
      if (refusal != null) {
        throw Payloads.reject(refusal);
      }
      input.enter();
      if (writer.wantsDocument()) {
        readDocument(kinds.get(kind));
      } else {
        readColumns(targets.get(kind));
      }
    } catch (EOFException e) {
      throw AvroInput.malformed("it ends too soon");
    } catch (InvalidNumberEncodingException | AvroRuntimeException e) {
      throw AvroInput.malformed(String.valueOf(e.getMessage()));
    }
    if (!input.binary().isEnd()) {
      throw AvroInput.malformed(
          "more follows the record; if it has a schema registry's header, give the Kafka connection"
              + " a SCHEMA_REGISTRY_URL");
    }
  }

  private void readColumns(List<Target> fields) throws IOException {
    writer.beginRow();
    for (Target target : fields) {
      Object value = target.reader().read(input);
      if (target.field() == RowWriter.UNREAD) {
        continue;
      }
      if (value instanceof Long number) {
        writer.setLong(target.field(), number);
      } else if (value instanceof Double number) {
        writer.setDouble(target.field(), number);
      } else {
        writer.set(target.field(), value);
      }
    }
    writer.endRow();
  }

  private void readDocument(List<ValueReaders.FieldRead> fields) throws IOException {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (ValueReaders.FieldRead field : fields) {
      values.put(field.name(), field.reader().read(input));
    }
    writer.addRow(values);
  }

  private DataType typeOf(String name) {
    int field = writer.field(name);
    return field == RowWriter.UNREAD ? DataType.ANY : writer.type(field);
  }

  /**
   * A topic may hold several kinds of event, and the reader's defaults would disguise the others.
   */
  private static @Nullable String refusalOf(Schema written, @Nullable Schema reader) {
    if (written.getType() != Schema.Type.RECORD) {
      return "The message is an Avro " + written.getName() + ", and not a record";
    }
    return reader == null || AvroSchemas.isNamedAs(reader, written)
        ? null
        : "The message is an Avro %s, and the stream reads %s; if that is the same record, add the name to its aliases"
            .formatted(written.getName(), reader.getName());
  }
}
