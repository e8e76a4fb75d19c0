package io.sluice.connectors.format.decode;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.support.Decompression;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decodes the messages of one stream for one {@link DecodeRequest}. Single-threaded. */
public final class BatchDecoder {
  private final ColumnWriter writer;
  private final Decoder decoder;
  private final @Nullable TopicDecoder topicDecoder;
  private final Function<Message, String> topics;
  private final List<Field> sourceMetadata;
  private final int[] requestedMetadata;
  private final Function<Message, Optional<String>> locator;

  /** The locator tells where a message was found, as {@link Source#locate} does. */
  public BatchDecoder(
      DecodingRules rules,
      Codec codec,
      List<Field> sourceMetadata,
      Function<Message, Optional<String>> locator,
      DecodeRequest request,
      DecoderState state) {
    this.writer = new ColumnWriter(rules, request);
    this.decoder = codec.newDecoder(writer);
    this.topicDecoder =
        codec instanceof StatefulCodec stateful ? stateful.newDecoder(writer, state) : null;
    this.topics = StatefulCodec.topics(sourceMetadata);
    this.sourceMetadata = sourceMetadata;
    this.requestedMetadata =
        request.metadata().stream().mapToInt(name -> indexOf(name, sourceMetadata)).toArray();
    this.locator = locator;
  }

  /** The columns of the decoded rows. */
  public List<Field> fields() {
    List<Field> fields = writer.fields();
    for (int index : requestedMetadata) {
      fields.add(sourceMetadata.get(index));
    }
    return List.copyOf(fields);
  }

  /** The requested names, as they were spelled, that some message so far has had, even as null. */
  public Set<String> seenNames() {
    return writer.seenNames();
  }

  /** As {@link HeaderReader#columnsNotInHeader}; empty for a format with no header. */
  public Map<String, String> columnsNotInHeader() {
    return decoder instanceof HeaderReader headed ? headed.columnsNotInHeader() : Map.of();
  }

  public DecodedBatch decode(List<Message> messages) {
    List<Message> rowMessages = new ArrayList<>(messages.size());
    List<Rejection> rejections = new ArrayList<>();
    List<FieldFault> faults = new ArrayList<>();
    writer.beginBatch(messages.size());
    for (Message message : messages) {
      writer.beginMessage();
      try {
        if (topicDecoder == null) {
          decoder.decode(message.payload());
        } else {
          topicDecoder.decode(topics.apply(message), message);
        }
      } catch (IOException | RuntimeException | StackOverflowError | LinkageError e) {
        writer.takeBackMessage();
        String reason =
            e instanceof SluiceException refusal
                ? refusal.getMessage()
                : "The message could not be decoded: " + e;
        rejections.add(
            new Rejection(
                locate(
                    Decompression.advice(message.payload())
                        .map("The message "::concat)
                        .orElse(reason),
                    message),
                message));
      }
      String parts = writer.rejectedParts();
      if (parts != null) {
        rejections.add(new Rejection(locate(parts, message), message));
      }
      while (rowMessages.size() < writer.rowCount()) {
        rowMessages.add(message);
      }
      for (ColumnWriter.Fault fault : writer.faultsOfMessage()) {
        faults.add(new FieldFault(fault.row(), fault.path(), locate(fault.reason(), message)));
      }
    }
    List<Column> columns = writer.buildColumns();
    for (int index : requestedMetadata) {
      columns.add(metadataColumn(index, rowMessages));
    }
    Rows rows = new Rows(rowMessages.size(), columns);
    return new DecodedBatch(rows, writer.laterReading(rows), rowMessages, rejections, faults);
  }

  private String locate(String reason, Message message) {
    return locator.apply(message).map(place -> place + ": " + reason).orElse(reason);
  }

  private Column metadataColumn(int index, List<Message> rowMessages) {
    ColumnBuilder builder = new ColumnBuilder(sourceMetadata.get(index).type(), rowMessages.size());
    for (int row = 0; row < rowMessages.size(); row++) {
      // A row that was inserted, not received, has no metadata.
      List<?> metadata = rowMessages.get(row).metadata();
      builder.set(row, index < metadata.size() ? metadata.get(index) : null);
    }
    return builder.build();
  }

  private static int indexOf(String name, List<Field> metadata) {
    return IntStream.range(0, metadata.size())
        .filter(index -> metadata.get(index).name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.INVALID_QUERY,
                    "The stream has no metadata field " + name + "; it has " + metadata));
  }
}
