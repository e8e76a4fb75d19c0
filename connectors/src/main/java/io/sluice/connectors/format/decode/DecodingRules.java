package io.sluice.connectors.format.decode;

import io.sluice.core.convert.Times;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Set;

/**
 * What decides how one stream's values become columns.
 *
 * @param columns empty for a schemaless stream
 * @param optionalColumns those that may be missing or null even under strict validation
 */
public record DecodingRules(
    List<Field> columns, boolean strict, Set<Integer> optionalColumns, Times times) {}
