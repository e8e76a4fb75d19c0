package io.sluice.engine.ingest;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.JsonText;
import io.sluice.core.convert.RepeatedHours;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.catalog.BaseStream;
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

  public InsertedRows(BaseStream stream, List<Field> targets) {
    this.stream = stream;
    this.targets = targets;
    this.positions = stream.schema().columns().stream().mapToInt(targets::indexOf).toArray();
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
    return new SentRows(rows, later);
  }

  /** A value for each of the stream's columns. */
  public List<@Nullable Object> row(List<@Nullable Object> values) {
    List<@Nullable Object> row = new ArrayList<>(positions.length);
    while (row.size() < positions.length) {
      row.add(value(values, row.size(), stream.binding()));
    }
    return row;
  }

  /** A schemaless event: the JSON text in its one column, or an object of the named fields. */
  public Message document(List<@Nullable Object> values) {
    Object document = values.get(0);
    if (!targets.equals(List.of(StreamSchema.DOCUMENT))) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      targets.forEach(
          target ->
              fields.put(
                  target.name(),
                  stream.binding().convert(values.get(fields.size()), DataType.ANY)));
      document = JsonText.of(fields, DataType.ANY);
    }
    return new Message(String.valueOf(document).getBytes(StandardCharsets.UTF_8), List.of());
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
