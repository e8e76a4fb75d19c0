package io.sluice.gateway.engine;

import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.text.Spelling;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.gateway.catalog.Catalog;
import io.sluice.gateway.ingest.Ingest;
import io.sluice.gateway.ingest.LiveStream;
import io.sluice.planner.Planner;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.runtime.JsonText;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.Statement;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** INSERT, the appender and ADVANCE: what clients send into streams. */
final class StreamWriter {
  private final Planner planner;
  private final Ingest ingest;

  StreamWriter(Planner planner, Ingest ingest) {
    this.planner = planner;
    this.ingest = ingest;
  }

  /** The types that an INSERT's parameters are converted to; ANY inside an expression. */
  List<DataType> parameterTypes(Statement.Insert insert, Catalog catalog) {
    List<Field> targets = targets(insert, memoryStream(insert.stream(), catalog));
    List<DataType> types =
        new ArrayList<>(Collections.nCopies(insert.parameterCount(), DataType.ANY));
    insert.forEachBareParameter(
        (parameter, position) -> types.set(parameter, targets.get(position).type()));
    return types;
  }

  /** Runs an INSERT once for each list of parameters, all rows or none. */
  void insert(Statement.Insert insert, List<List<Constant>> parameterLists, Catalog catalog) {
    BaseStream stream = memoryStream(insert.stream(), catalog);
    List<Field> targets = targets(insert, stream);
    List<List<@Nullable Object>> rows =
        parameterLists.stream()
            .flatMap(parameters -> planner.values(insert, parameters).stream())
            .toList();
    if (stream.schema().isSchemaless()) {
      ingest
          .live(stream)
          .insert(stream, eachRow(rows, values -> document(stream, targets, values)));
      return;
    }
    List<Field> columns = stream.schema().columns();
    int[] positions = columns.stream().mapToInt(targets::indexOf).toArray();
    ingest
        .live(stream)
        .insert(
            stream, Rows.of(columns, eachRow(rows, values -> convert(stream, positions, values))));
  }

  void append(BaseStream stream, List<Field> columns, Rows rows) {
    if (!columns.equals(stream.schema().visibleColumns())) {
      throw new SluiceException(
          ErrorCode.STREAM_DROPPED,
          "The columns of "
              + stream.name()
              + " have changed since the appender was made; make a new one");
    }
    if (stream.schema().isSchemaless()) {
      List<List<@Nullable Object>> documents =
          IntStream.range(0, rows.size()).mapToObj(row -> rows.box(row, columns)).toList();
      ingest
          .live(stream)
          .insert(stream, eachRow(documents, values -> document(stream, columns, values)));
    } else {
      AppendedRows.check(stream, rows);
      ingest.live(stream).insert(stream, rows);
    }
  }

  void advance(Statement.Advance advance, List<Constant> parameters, Catalog catalog) {
    BaseStream stream = ownStream(advance.stream(), catalog, "advanced");
    if (advance.time() == null) {
      ingest.live(stream).end();
      return;
    }
    if (!stream.time().eventTime()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          stream.name()
              + " runs on processing time, where the clock is the CTI; declare it with"
              + " TIMESTAMP='column', or advance it TO END");
    }
    Object time = planner.time(advance, parameters);
    // A CTI may lie beyond the range of a DATETIME.
    Object millis = time instanceof Long ? time : stream.binding().convert(time, DataType.DATETIME);
    if (millis == null) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, "A stream cannot be advanced to NULL");
    }
    ingest.live(stream).advance((Long) millis);
  }

  static BaseStream memoryStream(List<String> name, Catalog catalog) {
    BaseStream stream = ownStream(name, catalog, "written to");
    if (!stream.binding().isMemory()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "%s reads its events from a source of TYPE '%s'; only a stream with TYPE='memory' takes INSERT"
              .formatted(stream.name(), stream.binding().type()));
    }
    return stream;
  }

  private static BaseStream ownStream(List<String> name, Catalog catalog, String action) {
    StreamSchema schema = catalog.require(name);
    return catalog
        .base(schema)
        .filter(stream -> !stream.equals(catalog.errors()))
        .orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.UNSUPPORTED_QUERY,
                    "%s is %s and cannot be %s"
                        .formatted(schema.displayName(), kindOf(schema), action)));
  }

  private static String kindOf(StreamSchema schema) {
    if (schema.isTable()) {
      return "a lookup table, which Sluice only reads,";
    }
    return schema.query() == null
        ? "a system stream"
        : "a derived stream, whose events come from another,";
  }

  /** The columns that an INSERT gives values for, in its order. */
  private static List<Field> targets(Statement.Insert insert, BaseStream stream) {
    List<Field> declared = stream.schema().visibleColumns();
    List<Field> targets = insert.columns().isEmpty() ? declared : new ArrayList<>();
    for (String name : insert.columns()) {
      if (targets.stream().anyMatch(target -> target.name().equalsIgnoreCase(name))) {
        throw new SluiceException(
            ErrorCode.INVALID_QUERY, "The INSERT names the column '" + name + "' twice");
      }
      targets.add(
          declared.stream()
              .filter(column -> column.name().equalsIgnoreCase(name))
              .findFirst()
              .orElseGet(() -> undeclared(name, stream)));
    }
    insert.requireWidth(targets.stream().map(Field::name).toList());
    return targets;
  }

  private static Field undeclared(String name, BaseStream stream) {
    if (stream.schema().isSchemaless()) {
      return new Field(name, DataType.ANY);
    }
    List<String> names = stream.schema().columns().stream().map(Field::name).toList();
    throw new SluiceException(
        ErrorCode.INVALID_QUERY,
        "%s has no column '%s'; the nearest is '%s'"
            .formatted(stream.name(), name, Spelling.nearest(name, names).orElseThrow()));
  }

  private static List<@Nullable Object> convert(
      BaseStream stream, int[] positions, List<@Nullable Object> values) {
    List<@Nullable Object> row = new ArrayList<>(positions.length);
    for (int position : positions) {
      DataType type = stream.schema().columns().get(row.size()).type();
      row.add(
          stream
              .binding()
              .convertColumn(
                  position < 0 ? null : inMillis(values.get(position), type), row.size()));
    }
    return row;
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

  /** A schemaless event: the JSON text in its one column, or an object of the named fields. */
  private static Message document(
      BaseStream stream, List<Field> targets, List<@Nullable Object> values) {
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

  private static <T> List<T> eachRow(
      List<List<@Nullable Object>> rows, Function<List<@Nullable Object>, T> conversion) {
    List<T> converted = new ArrayList<>(rows.size());
    for (List<@Nullable Object> row : rows) {
      try {
        converted.add(conversion.apply(row));
      } catch (SluiceException e) {
        throw LiveStream.refusal(converted.size(), e.getMessage());
      }
    }
    return converted;
  }
}
