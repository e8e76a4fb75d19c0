package io.sluice.connectors.format.decode;

import io.sluice.core.batch.FieldSelection;
import java.util.List;

/**
 * A value that did not fit its field, which is NULL in the row.
 *
 * @param path as in {@link FieldSelection}; it ends at an array that holds the value
 */
public record FieldFault(int row, List<Integer> path, String reason) {}
