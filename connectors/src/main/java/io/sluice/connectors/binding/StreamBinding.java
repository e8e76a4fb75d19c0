package io.sluice.connectors.binding;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.DecoderState;
import io.sluice.connectors.format.decode.DecodingRules;
import io.sluice.connectors.format.decode.StatefulCodec;
import io.sluice.connectors.format.json.JsonFormat;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Decompression;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Converter.Demand;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A checked stream definition, from which sources and decoders are made. */
public final class StreamBinding extends Binding {
  private final DecodingRules rules;
  private final Optional<Source> source;
  private final Codec codec;
  private final int maxMessageSize;
  private final Redactor redactor;
  private final Converter lossless;
  private final Converter strict;

  /** Whether INSERT stands in for its source, which is then never opened. */
  private final boolean replaced;

  StreamBinding(
      Origin origin,
      DecodingRules rules,
      Optional<Source> source,
      Codec codec,
      int maxMessageSize,
      Redactor redactor,
      boolean replaced) {
    super(origin);
    this.replaced = replaced;
    this.rules = rules;
    this.source = source;
    this.codec = codec;
    this.maxMessageSize = maxMessageSize;
    this.redactor = redactor;
    this.lossless = new Converter(rules.times(), Set.of());
    this.strict = new Converter(rules.times(), Set.of(Demand.PRESENT, Demand.SAME_KIND));
  }

  /** The declared columns, or those that the format implies; empty if schemaless. */
  public List<Field> columns() {
    return rules.columns();
  }

  public boolean isSchemaless() {
    return rules.columns().isEmpty();
  }

  /** What {@code meta(...)} can read. */
  public List<Field> metadata() {
    return source.map(Source::metadata).orElse(List.of());
  }

  public Codec codec() {
    return codec;
  }

  /** The source that it opens. */
  public Optional<Source> source() {
    return replaced ? Optional.empty() : source;
  }

  /** Whether it is a memory stream only because INSERT stands in for its source. */
  public boolean isReplaced() {
    return replaced;
  }

  /** This stream with its source, for the rules that a replaced one keeps. Not to be opened. */
  public StreamBinding declared() {
    return replaced
        ? new StreamBinding(origin, rules, source, codec, maxMessageSize, redactor, false)
        : this;
  }

  /**
   * What the source of a replaced stream would give for a payload.
   *
   * @throws SluiceException if it is too large or cannot be unpacked
   */
  public Message received(byte[] payload, List<?> metadata) {
    Message message =
        SourceGuard.unpack(
            new Message(payload, metadata), source.orElseThrow(), decompression(), maxMessageSize);
    InsertedPayloads.add(message.payload());
    return message;
  }

  /** Whether {@link #received} has made the message. */
  public boolean hasReceived(Message message) {
    return replaced && InsertedPayloads.contains(message.payload());
  }

  /** For messages that its source's type gives in another way than through {@link #open}. */
  public SourceListener guard(SourceListener listener) {
    return guard(source.orElseThrow(), listener);
  }

  private SourceListener guard(Source guarded, SourceListener listener) {
    return new SourceGuard(guarded, listener, decompression(), maxMessageSize, redactor);
  }

  private Decompression decompression() {
    return options().find(Decompression.OPTION).orElse(Decompression.NONE);
  }

  /** Whether the stream has no source, and so cannot be opened. */
  public boolean isMemory() {
    return source().isEmpty();
  }

  /** Whether each instance reads from the beginning and can wait for ever, as with a file. */
  public boolean isHistorical() {
    return source().map(Source::isHistorical).orElse(false);
  }

  /** Whether its events come as they happen, or would if its source were not replaced. */
  public boolean isLive() {
    return source.filter(declared -> !declared.isHistorical()).isPresent();
  }

  /** Whether it is historical and ends by itself, as a file that is not followed does. */
  public boolean isFinite() {
    return isHistorical() && source.equals(source.map(Source::history));
  }

  public Times times() {
    return rules.times();
  }

  /** This stream for the second pass through a repeated hour. */
  public StreamBinding readingLater() {
    DecodingRules later =
        new DecodingRules(
            rules.columns(), rules.strict(), rules.optionalColumns(), rules.times().later());
    return new StreamBinding(origin, later, source, codec, maxMessageSize, redactor, replaced);
  }

  /** This stream with a column that strict validation lets be null, such as an edge's end. */
  public StreamBinding withOptionalColumn(int column) {
    Set<Integer> optional = new HashSet<>(rules.optionalColumns());
    optional.add(column);
    DecodingRules relaxed =
        new DecodingRules(rules.columns(), rules.strict(), Set.copyOf(optional), rules.times());
    return new StreamBinding(origin, relaxed, source, codec, maxMessageSize, redactor, replaced);
  }

  /**
   * Converts a value of a class that {@link RowWriter} lists to the boxed form of the type, if
   * nothing is lost. A STRUCT may also be a list in declared order. To DATETIME a number counts the
   * stream's unit, so pass what is already a point in time as an {@link Instant}; likewise a {@link
   * LocalDate} for a DATE and a {@link LocalTime} for a TIME.
   *
   * @throws SluiceException with {@code INVALID_VALUE}
   */
  public @Nullable Object convert(@Nullable Object value, DataType type) {
    try {
      return lossless.convert(value, type);
    } catch (Mismatch mismatch) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, mismatch.describe());
    }
  }

  /** As {@link #convert}, but the error names the column, and a strict stream converts nothing. */
  public @Nullable Object convertColumn(@Nullable Object value, int column) {
    Field field = rules.columns().get(column);
    boolean required = rules.strict() && !rules.optionalColumns().contains(column);
    try {
      return (required ? strict : lossless).convert(value, field.type());
    } catch (Mismatch mismatch) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, mismatch.describe(field.name()));
    }
  }

  /** As {@link #convert}, for a field of metadata. Keyed values are the text of a JSON object. */
  public @Nullable Object convertMetadata(@Nullable Object value, int index) {
    Field field = metadata().get(index);
    try {
      return lossless.convert(
          field.type().kind() == TypeKind.ANY && value instanceof String json
              ? KeyedValues.JSON.readValue(json)
              : value,
          field.type());
    } catch (Mismatch mismatch) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, mismatch.describe(field.name()));
    } catch (JsonProcessingException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "The metadata " + field.name() + " must be a JSON object, such as '{\"name\": \"text\"}'",
          e);
    }
  }

  /** The DATETIME of a number in the stream's unit, as {@link #convert} gives it but unboxed. */
  public long toDatetime(long number) {
    try {
      return rules.times().toDatetime(number);
    } catch (Mismatch mismatch) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, mismatch.describe());
    }
  }

  /** Starts a source instance, as {@link Source#open} describes. */
  public SourceInstance open(SourceListener listener) {
    return start(source().orElseThrow(), listener);
  }

  /** Starts the one instance of a journalled stream, as {@link Source#resume} describes. */
  public SourceInstance resume(SourceListener listener, Resumption resumption) {

    return redactor.running(
        () -> source().orElseThrow().resume(codec, guard(listener), resumption));
  }

  /** As {@link Source#takeOver}. */
  public Optional<SourceInstance> takeOver(SourceListener listener, Resumption resumption) {
    return redactor.running(
        () -> source().orElseThrow().takeOver(codec, guard(listener), resumption));
  }

  /** Removes what the outside keeps for a dropped stream, or logs a warning that it could not. */
  public void forget(String identity) {
    try {
      source().ifPresent(dropped -> dropped.forget(identity));
    } catch (SluiceException e) {
      LoggerFactory.getLogger(StreamBinding.class).warn(e.getMessage());
    }
  }

  /**
   * Starts an instance of a historical source that ends with what is there now, even if the stream
   * follows its file.
   */
  public SourceInstance openHistory(SourceListener listener) {
    return start(source().orElseThrow().history(), listener);
  }

  private SourceInstance start(Source opened, SourceListener listener) {
    return redactor.running(() -> opened.open(codec, guard(opened, listener)));
  }

  /** Reads fields of a schemaless stream from its events' JSON text, whatever its format. */
  public BatchDecoder newDocumentDecoder(List<String> names) {
    return new BatchDecoder(
        rules,
        JsonFormat.DOCUMENTS,
        List.of(),
        message -> Optional.empty(),
        DecodeRequest.schemaless(names, false, List.of()),
        new DecoderState());
  }

  /** Lets its decoders read what a source that was opened by the earlier binding gives. */
  public void inherit(StreamBinding earlier) {
    codec.inherit(earlier.codec);
  }

  /** Whether its live messages refer to earlier ones, so that it must be read without a break. */
  public boolean isStateful() {
    return codec instanceof StatefulCodec && isLive();
  }

  /**
   * How many of the first messages may be decoded together. Until they are stored they may be
   * decoded again, so none that changes the {@link DecoderState} follows one that uses it.
   */
  public int batchLength(List<Message> messages) {
    if (codec instanceof StatefulCodec stateful) {
      Function<Message, String> topics = StatefulCodec.topics(metadata());
      boolean used = false;
      for (int i = 0; i < messages.size(); i++) {
        boolean changes = stateful.changesState(topics.apply(messages.get(i)));
        if (changes && used) {
          return i;
        }
        used = !changes;
      }
    }
    return messages.size();
  }

  public BatchDecoder newDecoder(DecodeRequest request) {
    return newDecoder(request, new DecoderState());
  }

  public BatchDecoder newDecoder(DecodeRequest request, DecoderState state) {
    return new BatchDecoder(
        rules,
        replaced && isSchemaless() ? InsertedPayloads.readBy(codec) : codec,
        metadata(),
        message -> source().flatMap(origin -> origin.locate(message)).map(redactor::redactPlace),
        request,
        state);
  }

  /** Holds the reader apart, as it is slow to load and seldom needed. */
  private static final class KeyedValues {
    static final ObjectReader JSON = new ObjectMapper().readerForMapOf(String.class);
  }
}
