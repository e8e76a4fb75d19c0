package io.sluice.gateway.engine.api;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.List;

/**
 * What a statement takes and gives.
 *
 * @param columns empty for a statement that gives an update count
 */
public record StatementShape(List<DataType> parameters, List<Field> columns) {}
