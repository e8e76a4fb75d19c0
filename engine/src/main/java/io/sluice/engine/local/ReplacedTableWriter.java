package io.sluice.engine.local;

import io.sluice.connectors.binding.ReplacedTable;
import io.sluice.connectors.binding.TableBinding;
import io.sluice.core.spi.Field;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.planner.catalog.StreamSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** INSERT and TRUNCATE for a lookup table whose store is replaced by memory. */
record ReplacedTableWriter(StreamSchema schema, ReplacedTable table) {
  /** Nothing if the name is that of anything else. */
  static Optional<ReplacedTableWriter> of(List<String> name, Catalog catalog) {
    StreamSchema schema = catalog.require(name);
    return schema.isTable()
            && catalog.require(ObjectName.stream(schema.name())).definition()
                instanceof TableBinding binding
        ? binding.replacement().map(table -> new ReplacedTableWriter(schema, table))
        : Optional.empty();
  }

  /** Adds rows of these columns, all or none. The others are NULL. */
  void insert(List<Field> targets, List<List<@Nullable Object>> rows, int firstRow) {
    int[] positions = schema.columns().stream().mapToInt(targets::indexOf).toArray();
    table.add(StreamWriter.eachRow(rows, firstRow, values -> convert(values, positions)));
  }

  private List<@Nullable Object> convert(List<@Nullable Object> values, int[] positions) {
    List<@Nullable Object> row = new ArrayList<>();
    for (int position : positions) {
      row.add(position < 0 ? null : table.convertColumn(values.get(position), row.size()));
    }
    return row;
  }
}
