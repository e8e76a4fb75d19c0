package io.sluice.engine.local;

import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.TargetColumns;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.ingest.InsertedRows;
import io.sluice.engine.ingest.LiveStream;
import io.sluice.engine.ingest.StreamWrites;
import io.sluice.engine.log.SentRows;
import io.sluice.planner.Planner;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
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
    List<Field> targets = targets(insert, catalog);
    List<DataType> types =
        new ArrayList<>(Collections.nCopies(insert.parameterCount(), DataType.ANY));
    insert.forEachBareParameter(
        (parameter, position) -> types.set(parameter, targets.get(position).type()));
    return types;
  }

  /** Runs an INSERT once for each list of parameters, all rows or none. */
  void insert(Statement.Insert insert, List<List<Constant>> parameterLists, Catalog catalog) {
    List<Field> targets = targets(insert, catalog);
    List<List<@Nullable Object>> rows =
        parameterLists.stream()
            .flatMap(parameters -> planner.values(insert, parameters).stream())
            .toList();
    Optional<ReplacedTableWriter> table = ReplacedTableWriter.of(insert.into(), catalog);
    if (table.isPresent()) {
      table.get().insert(targets, rows);
      return;
    }
    BaseStream stream = memoryStream(insert.into(), catalog);
    InsertedRows conversion = new InsertedRows(stream, targets);
    StreamWrites writes = ingest.live(stream).writes();
    if (conversion.givesMessages()) {
      writes.insert(stream, eachRow(rows, conversion::document));
    } else {
      List<List<@Nullable Object>> converted = eachRow(rows, conversion::row);
      writes.insert(conversion.events(rows, converted));
    }
  }

  /** Empties a lookup table whose store is replaced; false if the name is anything else's. */
  boolean truncateReplaced(List<String> name, Catalog catalog) {
    Optional<ReplacedTableWriter> found = ReplacedTableWriter.of(name, catalog);
    found.ifPresent(writer -> writer.table().clear());
    return found.isPresent();
  }

  void append(BaseStream stream, List<Field> columns, Rows rows) {
    // An appender leaves NULL in the columns that were added after it was made.
    List<Field> now = stream.schema().storedColumns();
    if (!now.subList(0, Math.min(now.size(), columns.size())).equals(columns)) {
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
          .writes()
          .insert(stream, eachRow(documents, new InsertedRows(stream, columns)::document));
    } else {
      AppendedRows.check(stream, rows);
      ingest.live(stream).writes().insert(new SentRows(rows, null));
    }
  }

  void advance(Statement.Advance advance, List<Constant> parameters, Catalog catalog) {
    BaseStream stream = ownStream(advance.stream(), catalog, "advanced");
    if (advance.time() == null) {
      ingest.live(stream).writes().end();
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
    ingest.live(stream).writes().advance(stream, (Long) millis);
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
    if (schema.isSubscription()) {
      return "a subscription, whose rows come from its query,";
    }
    if (schema.isTable()) {
      return "a lookup table, which Sluice only reads,";
    }
    if (schema.kind() == StreamSchema.Kind.SYSTEM_TABLE
        && schema.schema().equals(Statement.USER_SCHEMA)) {
      return "a sink, whose rows come from standing queries,";
    }
    if (schema.kind() == StreamSchema.Kind.VIEW) {
      return "a materialized view, whose rows come from its query,";
    }
    if (schema.kind() == StreamSchema.Kind.PLAIN_VIEW) {
      return "a view, whose rows come from its query,";
    }
    return schema.query() == null
        ? "a system " + (schema.kind() == StreamSchema.Kind.STREAM ? "stream" : "table")
        : "a derived stream, whose events come from another,";
  }

  /** The columns that an INSERT gives values for, in its order. */
  private static List<Field> targets(Statement.Insert insert, Catalog catalog) {
    List<Field> targets =
        ReplacedTableWriter.of(insert.into(), catalog)
            .map(table -> TargetColumns.of(insert.columns(), table.schema()))
            .orElseGet(
                () -> TargetColumns.of(insert.columns(), memoryStream(insert.into(), catalog)));
    insert.requireWidth(targets.stream().map(Field::name).toList());
    return targets;
  }

  static <T> List<T> eachRow(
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
