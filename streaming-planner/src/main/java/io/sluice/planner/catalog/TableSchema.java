package io.sluice.planner.catalog;

import io.sluice.core.spi.Field;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns and constraints of a table that Sluice keeps.
 *
 * @param key the names of the primary key's columns; none if rows may repeat
 */
public record TableSchema(List<Column> columns, List<String> key) implements Serializable {
  /** A column, with the SQL text of its DEFAULT if it has one. */
  public record Column(Field field, boolean notNull, @Nullable String defaultSql)
      implements Serializable {}

  public List<Field> fields() {
    return columns.stream().map(Column::field).toList();
  }

  /** The places of the key's columns. A defined table spells their names as its columns do. */
  public List<Integer> keyColumns() {
    List<String> names = fields().stream().map(Field::name).toList();
    return key.stream().map(names::indexOf).toList();
  }
}
