package io.sluice.connectors.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.spi.Splitter;
import java.util.Optional;

/** {@code FORMAT='json'}: an object is an event, and an array of objects is one event each. */
public final class JsonFormat implements Format {
  @Override
  public String name() {
    return "json";
  }

  @Override
  public Codec define(FormatContext context) {
    JsonFactory factory =
        JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxNestingDepth(context.environment().maxJsonNesting())
                    // Checked only for strings that are read, so it would depend on the queries.
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();
    return new JsonCodec(factory, context.isStrict(), context.environment().maxMessageSize());
  }

  private record JsonCodec(JsonFactory factory, boolean strict, int maxMessageSize)
      implements Codec {
    @Override
    public Decoder newDecoder(RowWriter writer) {
      return new JsonDecoder(factory, new JsonValues(strict), writer);
    }

    @Override
    public Optional<Splitter> splitter() {
      return Optional.of(input -> new JsonSplitter(input, maxMessageSize).split());
    }
  }
}
