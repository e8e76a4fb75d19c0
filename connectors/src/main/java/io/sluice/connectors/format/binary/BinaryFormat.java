package io.sluice.connectors.format.binary;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.spi.WritableFormat;
import io.sluice.connectors.support.Payloads;
import io.sluice.connectors.support.Splitters;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code FORMAT='binary'}: each whole payload is the value of one BYTEA column. */
public final class BinaryFormat implements WritableFormat {
  @Override
  public String name() {
    return "binary";
  }

  @Override
  public Codec define(FormatContext context) {
    List<Field> declared = context.declaredColumns();
    Field column = declared.isEmpty() ? new Field("self", DataType.BYTEA) : declared.get(0);
    if (declared.size() > 1 || column.type().kind() != TypeKind.BYTEA) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "FORMAT='binary' needs exactly one column, of type BYTEA, or (); the stream declares "
              + declared);
    }
    return new BinaryCodec(column, Splitters.wholeFile(context.environment()));
  }

  @Override
  public Encoder encoder(FormatContext context) {
    List<Field> columns = context.declaredColumns();
    if (columns.size() != 1 || columns.get(0).type().kind() != TypeKind.BYTEA) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "FORMAT='binary' needs exactly one column, of type BYTEA; the query gives " + columns);
    }
    return values -> {
      if (values.get(0) instanceof Bytes bytes) {
        return bytes.toArray();
      }
      throw Payloads.reject("FORMAT='binary' has no way to write NULL");
    };
  }

  private record BinaryCodec(Field column, Splitter wholeFile) implements Codec {
    @Override
    public List<Field> impliedColumns() {
      return List.of(column);
    }

    @Override
    public Decoder newDecoder(RowWriter writer) {
      return payload -> writer.addRow(Map.of(column.name(), payload));
    }

    @Override
    public Optional<Splitter> splitter() {
      return Optional.of(wholeFile);
    }
  }
}
