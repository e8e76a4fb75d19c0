package io.sluice.engine.api;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.ColumnOrigin;
import java.util.List;

/**
 * What a statement takes and gives.
 *
 * @param columns empty for a statement that gives an update count
 * @param origins one for each column of a SELECT, and otherwise none
 */
public record StatementShape(
    List<DataType> parameters, List<Field> columns, List<ColumnOrigin> origins) {
  public StatementShape(List<DataType> parameters, List<Field> columns) {
    this(parameters, columns, List.of());
  }
}
