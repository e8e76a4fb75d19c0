package io.sluice.connectors.spi;

import io.sluice.core.spi.TypeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row that enters a query's result, or leaves it.
 *
 * @param values one for each column, boxed as {@link TypeKind} says
 */
public record Change(List<@Nullable Object> values, boolean removal) {}
