package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.spi.SluiceException;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Events that enter their groups one by one, and the rows of the output that get each group's
 * results just before and just after. The arrays have an entry for each event.
 *
 * @param from the row of the first event in the input
 * @param before the same as {@code after} where no previous results are wanted
 * @param failures by row of the output, why it has no results
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record RunningRows(
    Column[] input,
    int from,
    int[] groups,
    int[] before,
    int[] after,
    SortedMap<Integer, SluiceException> failures) {
  public RunningRows(Column[] input, int from, int count) {
    this(input, from, new int[count], new int[count], new int[count], new TreeMap<>());
  }

  public int count() {
    return groups.length;
  }
}
