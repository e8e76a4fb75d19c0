package io.sluice.engine.ingest;

import com.google.common.primitives.Ints;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.JsonText;
import io.sluice.core.convert.RepeatedHours;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.TargetColumns;
import io.sluice.engine.log.SentRows;
import io.sluice.planner.analysis.InsertedValues;
import io.sluice.planner.catalog.StreamSchema;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts the values of an INSERT, as {@link InsertedValues} gives them, to a memory stream's
 * events.
 */
public final class InsertedRows {
  private final BaseStream stream;
  private final List<Field> targets;

  /** For each of the stream's columns, its place among the targets, or -1. */
  private final int[] positions;

  /** The same for each field of its metadata, and for the payload. */
  private final int[] metadataPositions;

  private final int payloadPosition;

  /** The targets that are neither. */
  private final List<Field> fields;

  public InsertedRows(BaseStream stream, List<Field> targets) {
    this.stream = stream;
    this.targets = targets;
    this.positions = stream.schema().columns().stream().mapToInt(targets::indexOf).toArray();
    List<Field> metadata =
        stream.schema().metadata().stream().map(TargetColumns::ofMetadata).toList();
    this.metadataPositions = metadata.stream().mapToInt(targets::indexOf).toArray();
    this.payloadPosition =
        stream.binding().isReplaced() ? targets.indexOf(TargetColumns.PAYLOAD) : -1;
    this.fields = targets.stream().filter(target -> !metadata.contains(target)).toList();
  }

  /** Whether its events are made by {@link #document}, and not by {@link #row}. */
  public boolean givesMessages() {
    return stream.schema().isSchemaless() || payloadPosition >= 0;
  }

  /** The rows that {@link #row} has converted from the given values. */
  public SentRows events(
      List<List<@Nullable Object>> given, List<List<@Nullable Object>> converted) {
    List<Field> columns = stream.schema().columns();
    Rows rows = Rows.of(columns, converted);
    RepeatedHours repeated = new RepeatedHours(stream.binding().times().zone());
    Rows later = null;
    for (int column = 0; column < columns.size(); column++) {
      int index = column;
      DataType type = columns.get(column).type();
      if (converted.stream().anyMatch(row -> repeated.areIn(row.get(index), type))) {
        StreamBinding binding = stream.binding().readingLater();
        ColumnBuilder values = new ColumnBuilder(type, given.size());
        for (int row = 0; row < given.size(); row++) {
          values.set(row, value(given.get(row), column, binding));
        }
        later = Objects.requireNonNullElse(later, rows).with(column, values.build());
      }
    }
    return new SentRows(
        rows,
        later,
        metadataPositions.length == 0 ? List.of() : given.stream().map(this::metadata).toList());
  }

  /** A value for each of the stream's columns. */
  public List<@Nullable Object> row(List<@Nullable Object> values) {
    List<@Nullable Object> row = new ArrayList<>(positions.length);
    while (row.size() < positions.length) {
      row.add(value(values, row.size(), stream.binding()));
    }
    return row;
  }

  /**
   * A schemaless event: the JSON text in its one column, or an object of the named fields. Or else
   * the payload, for the stream's format to read.
   */
  public Message document(List<@Nullable Object> values) {
    if (payloadPosition >= 0) {
      return stream.binding().received(payload(values.get(payloadPosition)), metadata(values));
    }
    Object document;
    if (fields.equals(List.of(StreamSchema.DOCUMENT))) {
      document = values.get(targets.indexOf(StreamSchema.DOCUMENT));
    } else {
      Map<String, @Nullable Object> named = new LinkedHashMap<>();
      for (int position = 0; position < targets.size(); position++) {
        if (!Ints.contains(metadataPositions, position)) {
          named.put(
              targets.get(position).name(),
              stream.binding().convert(values.get(position), DataType.ANY));
        }
      }
      document = JsonText.of(named, DataType.ANY);
    }
    return new Message(String.valueOf(document).getBytes(StandardCharsets.UTF_8), metadata(values));
  }

  private static byte[] payload(@Nullable Object value) {
    if (value instanceof String text) {
      return text.getBytes(StandardCharsets.UTF_8);
    }
    if (value instanceof Bytes bytes) {
      return bytes.toArray();
    }
    throw new SluiceException(ErrorCode.INVALID_VALUE, "_payload must be text or bytes");
  }

  private List<@Nullable Object> metadata(List<@Nullable Object> values) {
    List<@Nullable Object> metadata = new ArrayList<>(metadataPositions.length);
    for (int position : metadataPositions) {
      DataType type = stream.schema().metadata().get(metadata.size()).type();
      Object value = position < 0 ? null : inMillis(values.get(position), type);
      metadata.add(stream.binding().convertMetadata(value, metadata.size()));
    }
    return metadata;
  }

  private @Nullable Object value(List<@Nullable Object> values, int column, StreamBinding binding) {
    DataType type = stream.schema().columns().get(column).type();
    int position = positions[column];
    return binding.convertColumn(
        position < 0 ? null : inMillis(values.get(position), type), column);
  }

  /** In SQL a number for a DATETIME is milliseconds, whatever unit the stream's messages use. */
  private static @Nullable Object inMillis(@Nullable Object value, DataType type) {
    if (value instanceof List<?> members
        && (type.kind() == TypeKind.ARRAY || members.size() == type.fields().size())) {
      return IntStream.range(0, members.size())
          .mapToObj(
              index ->
                  inMillis(
                      members.get(index),
                      type.fields().get(type.kind() == TypeKind.ARRAY ? 0 : index).type()))
          .toList();
    }
    return type.kind() == TypeKind.DATETIME && value instanceof Long millis
        ? Instant.ofEpochMilli(millis)
        : value;
  }
}
