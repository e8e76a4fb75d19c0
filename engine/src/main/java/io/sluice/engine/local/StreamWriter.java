package io.sluice.engine.local;

import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.ingest.InsertedRows;
import io.sluice.engine.ingest.LiveStream;
import io.sluice.engine.log.SentRows;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.Planner;
import io.sluice.planner.analysis.WriteShape;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** INSERT, the appender and ADVANCE: what clients send into streams. */
final class StreamWriter {
  private final Planner planner;
  private final Ingest ingest;
  private final Transaction transaction;

  StreamWriter(Planner planner, Ingest ingest, Transaction transaction) {
    this.transaction = transaction;
    this.planner = planner;
    this.ingest = ingest;
  }

  /**
   * Inserts rows of values for the shape's columns, all or none. Errors count from the first row.
   */
  void insert(WriteShape shape, List<List<@Nullable Object>> rows, int firstRow, Catalog catalog) {
    Optional<ReplacedTableWriter> table = ReplacedTableWriter.of(shape.statement().into(), catalog);
    if (table.isPresent()) {
      table.get().insert(shape.columns(), rows, firstRow);
      return;
    }
    BaseStream stream = memoryStream(shape.statement().into(), catalog);
    InsertedRows conversion = new InsertedRows(stream, shape.columns());
    if (conversion.givesMessages()) {
      transaction.insert(stream, eachRow(rows, firstRow, conversion::document));
    } else {
      transaction.insert(stream, conversion.events(rows, eachRow(rows, firstRow, conversion::row)));
    }
  }

  /** Empties a lookup table whose store is replaced; false if the name is anything else's. */
  boolean truncateReplaced(List<String> name, Catalog catalog) {
    Optional<ReplacedTableWriter> found = ReplacedTableWriter.of(name, catalog);
    found.ifPresent(writer -> writer.table().clear());
    return found.isPresent();
  }

  void append(BaseStream stream, List<Field> columns, Rows rows) {
    requireSameColumns(stream.schema(), columns);
    if (stream.schema().isSchemaless()) {
      List<List<@Nullable Object>> documents =
          IntStream.range(0, rows.size()).mapToObj(row -> rows.box(row, columns)).toList();
      transaction.insert(
          stream, eachRow(documents, 0, new InsertedRows(stream, columns)::document));
    } else {
      AppendedRows.check(stream, rows);
      transaction.insert(stream, new SentRows(rows, null));
    }
  }

  /** An appender gives no values for the columns that were added after it was made. */
  static void requireSameColumns(StreamSchema target, List<Field> columns) {
    List<Field> now = target.storedColumns();
    if (!now.subList(0, Math.min(now.size(), columns.size())).equals(columns)) {
      throw new SluiceException(
          ErrorCode.STREAM_DROPPED,
          "The columns of "
              + target.displayName()
              + " have changed since the appender was made; make a new one");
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

  static String kindOf(StreamSchema schema) {
    if (schema.storedTable().isPresent()) {
      return "a table, which has no time,";
    }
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
    if (schema.query() == null && schema.schema().equals(Statement.USER_SCHEMA)) {
      return "a stream, whose events stay as they came,";
    }
    return schema.query() == null
        ? "a system " + (schema.kind() == StreamSchema.Kind.STREAM ? "stream" : "table")
        : "a derived stream, whose events come from another,";
  }

  static <T> List<T> eachRow(
      List<List<@Nullable Object>> rows,
      int firstRow,
      Function<List<@Nullable Object>, T> conversion) {
    List<T> converted = new ArrayList<>(rows.size());
    for (List<@Nullable Object> row : rows) {
      try {
        converted.add(conversion.apply(row));
      } catch (SluiceException e) {
        throw LiveStream.refusal(firstRow + converted.size(), e.getMessage());
      }
    }
    return converted;
  }
}
