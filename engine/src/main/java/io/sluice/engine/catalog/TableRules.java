package io.sluice.engine.catalog;

import com.google.common.collect.Streams;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.Statement;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What the definition of a stored table may be, and may become. */
public final class TableRules {
  private static final Set<TypeKind> NO_KEYS =
      EnumSet.of(TypeKind.ANY, TypeKind.ARRAY, TypeKind.STRUCT);

  private TableRules() {}

  static void check(ObjectName name, TableSchema table) {
    Definer.requireDistinctNames(name, table.fields());
    for (int column : table.keyColumns()) {
      Field field = table.fields().get(column);
      if (NO_KEYS.contains(field.type().kind())) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The column %s cannot be in the PRIMARY KEY, which takes only numbers, texts, times, booleans and bytes"
                .formatted(field));
      }
    }
  }

  /** Whether a statement makes a stored table of another, or changes one. */
  static boolean concern(CatalogEntry old, Statement.Create statement) {
    return old.statement() instanceof Statement.CreateStoredTable
        || (statement instanceof Statement.CreateStoredTable
            && old.statement() instanceof Statement.CreateTable);
  }

  /**
   * Whether the rows of a table are rows of the new one too, once they have its further columns.
   */
  public static boolean continues(Statement.Create statement, CatalogEntry old) {
    return statement instanceof Statement.CreateStoredTable now
        && old.statement() instanceof Statement.CreateStoredTable was
        && now.schema().key().equals(was.schema().key())
        && Collections.indexOfSubList(now.schema().fields(), was.schema().fields()) == 0
        && Streams.zip(
                was.schema().columns().stream(),
                now.schema().columns().stream(),
                (before, after) -> before.notNull() || !after.notNull())
            .allMatch(fits -> fits);
  }

  /**
   * For each column of the key, the place of its value among those that a standing query writes.
   */
  static List<Integer> keyAmong(List<Field> written, CatalogEntry table) {
    TableSchema schema = (TableSchema) table.definition();
    for (TableSchema.Column column : schema.columns()) {
      boolean isKey = schema.key().contains(column.field().name());
      if (!written.contains(column.field())
          && (isKey || (column.notNull() && column.defaultSql() == null))) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The query gives no value for the column '%s' of the %s, which is %s"
                .formatted(
                    column.field().name(),
                    table.name(),
                    isKey ? "in the PRIMARY KEY" : "NOT NULL and has no DEFAULT"));
      }
    }
    return schema.keyColumns().stream().map(schema.fields()::get).map(written::indexOf).toList();
  }
}
