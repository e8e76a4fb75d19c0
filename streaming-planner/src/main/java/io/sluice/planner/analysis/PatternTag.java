package io.sluice.planner.analysis;

import io.sluice.core.spi.DataType;
import io.sluice.planner.function.TagOperator;
import java.util.List;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * The name of a filter's event in an event pattern.
 *
 * @param stream has the filter's stream as its one item
 * @param repeated whether the name stands for an array of events
 */
record PatternTag(String name, int filter, FromScope stream, boolean repeated) {
  PatternTag asRepeated() {
    return new PatternTag(name, filter, stream, true);
  }

  /** The event as a STRUCT, or as its document. */
  SqlNode whole(SqlParserPos position) {
    FromScope.Item item = stream.items().get(0);
    List<String> names = item.isSchemaless() ? item.names().subList(0, 1) : item.names();
    return new TagOperator(filter, repeated, item.isSchemaless() ? List.of() : names)
        .createCall(
            position,
            names.stream()
                .map(column -> new SqlIdentifier(List.of(item.alias(), column), position))
                .toList());
  }

  /** Its type as far as that is known before validation. */
  DataType type() {
    StreamTable table = stream.items().get(0).table();
    DataType one =
        table == null || table.stream().isSchemaless()
            ? DataType.ANY
            : DataType.struct(table.stream().visibleColumns());
    return repeated ? DataType.array(one) : one;
  }

  /** The field of its event that a part of the path names. */
  SqlNode field(SqlIdentifier path, int part) {
    if (repeated) {
      throw SqlNodes.invalid(
          path,
          "%s is repeated, and so an array; write %s[0].%s for its first event"
              .formatted(name, name, path.names.get(part)));
    }
    return new TagOperator(filter, false, List.of())
        .createCall(path.getParserPosition(), column(stream, path, part, name));
  }

  /** A column of a filter's stream, which messages call by the {@code label}. */
  static SqlNode column(FromScope stream, SqlIdentifier path, int part, String label) {
    FromScope.Item item = stream.items().get(0);
    String column = path.names.get(part);
    if (!item.isSchemaless() && !item.has(column)) {
      throw SqlNodes.invalid(
          path,
          "%s has no column '%s'; it has %s"
              .formatted(label, column, String.join(", ", item.names())));
    }
    return stream.resolve(
        new SqlIdentifier(List.of(item.alias(), column), path.getParserPosition()));
  }
}
