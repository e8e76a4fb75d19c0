package io.sluice.connectors.format.delimited;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.spi.WritableFormat;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.util.List;
import java.util.Optional;

/** {@code FORMAT='delimited'}: each row is an event, with the quoting of RFC 4180. */
public final class DelimitedFormat implements WritableFormat {
  @Override
  public String name() {
    return "delimited";
  }

  @Override
  public List<Option<?>> options() {
    return Dialect.OPTIONS;
  }

  @Override
  public Codec define(FormatContext context) {
    for (Field column : context.declaredColumns()) {
      if (column.type().kind() == TypeKind.ARRAY || column.type().kind() == TypeKind.STRUCT) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "FORMAT='delimited' has no nested values; declare the column " + column + " as STRING");
      }
    }
    return new DelimitedCodec(Dialect.of(context), context.environment().maxMessageSize());
  }

  @Override
  public boolean writesLines() {
    return true;
  }

  @Override
  public Encoder encoder(FormatContext context) {
    return new DelimitedEncoder(context);
  }

  private record DelimitedCodec(Dialect dialect, int maxMessageSize) implements Codec {
    @Override
    public Decoder newDecoder(RowWriter writer) {
      return new DelimitedDecoder(dialect, writer);
    }

    @Override
    public Optional<Splitter> splitter() {
      return Optional.of(input -> new DelimitedSplitter(dialect, input, maxMessageSize).split());
    }
  }
}
