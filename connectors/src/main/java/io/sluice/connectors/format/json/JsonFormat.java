package io.sluice.connectors.format.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.spi.WritableFormat;
import io.sluice.connectors.support.TimeOptions;
import io.sluice.core.convert.JsonText;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code FORMAT='json'}: an object is an event, and an array of objects is one event each. */
public final class JsonFormat implements WritableFormat {
  /** For documents that have met the limits once already. */
  public static final Codec DOCUMENTS = documents();

  /** In a file, text with one of these is taken for a row of CSV whose FORMAT was forgotten. */
  private static final Pattern DELIMITER = Pattern.compile("[,;\\t|]");

  @Override
  public String name() {
    return "json";
  }

  @Override
  public Codec define(FormatContext context) {
    MessageParser.Factory parsers = parsers(context.environment().maxJsonNesting());
    Predicate<String> takesText =
        context.readsFiles() ? DELIMITER.asPredicate().negate() : text -> !context.isMemory();
    return new JsonCodec(
        parsers,
        new BarePayloads(
            parsers, context.declaredColumns(), TimeOptions.times(context.options()), takesText),
        context.isStrict(),
        context.environment().maxMessageSize());
  }

  private static Codec documents() {
    MessageParser.Factory parsers = parsers(Integer.MAX_VALUE);
    return new JsonCodec(
        parsers,
        new BarePayloads(parsers, List.of(), Times.DEFAULT, text -> false),
        false,
        Integer.MAX_VALUE);
  }

  private static MessageParser.Factory parsers(int maxNesting) {
    JsonFactoryBuilder settings =
        new JsonFactoryBuilder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxNestingDepth(maxNesting)
                    // Checked only for strings that are read, so it would depend on the queries.
                    .maxStringLength(Integer.MAX_VALUE)
                    .build());
    return new MessageParser.Factory(settings);
  }

  @Override
  public boolean writesLines() {
    return true;
  }

  @Override
  public Encoder encoder(FormatContext context) {
    return new JsonEncoder(context.declaredColumns());
  }

  private record JsonEncoder(List<Field> columns) implements Encoder {
    @Override
    public byte[] encode(List<@Nullable Object> values) {
      return JsonText.bytes(PlainValues.byName(values, columns));
    }

    @Override
    public String contentType() {
      return "application/json";
    }
  }

  private record JsonCodec(
      MessageParser.Factory factory, BarePayloads bare, boolean strict, int maxMessageSize)
      implements Codec {
    @Override
    public Decoder newDecoder(RowWriter writer) {
      return new JsonDecoder(factory, new JsonValues(strict), bare, writer);
    }

    @Override
    public Optional<Splitter> splitter() {
      return Optional.of(input -> new JsonSplitter(input, maxMessageSize).split());
    }
  }
}
