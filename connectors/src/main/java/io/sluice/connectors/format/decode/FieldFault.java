package io.sluice.connectors.format.decode;

import io.sluice.core.batch.FieldSelection;
import java.util.List;

/**
 * A value that did not fit its field, which is NULL in the row.
 *
 * @param path as in {@link FieldSelection}; for any element of an array it ends in 0, and the array
 *     is empty
 */
public record FieldFault(int row, List<Integer> path, String reason) {}
