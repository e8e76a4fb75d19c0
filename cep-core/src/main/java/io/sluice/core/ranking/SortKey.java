package io.sluice.core.ranking;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A column to sort by, in the order of {@link Values}. NULL's place does not turn with it. */
public record SortKey(int column, boolean descending, boolean nullsFirst) implements Serializable {
  /** The keys as {@code EXPLAIN} shows them. */
  public static String explain(List<SortKey> keys, List<Field> input) {
    return keys.stream()
        .map(key -> input.get(key.column).name() + (key.descending ? " DESC" : ""))
        .collect(Collectors.joining(", "));
  }

  public int compare(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return compareNulls(left == null, right == null);
    }
    return descending ? Values.compare(right, left) : Values.compare(left, right);
  }

  public int compare(Column[] leftRows, int leftRow, Column[] rightRows, int rightRow) {
    Column left = leftRows[column];
    Column right = rightRows[column];
    if (left.isNull(leftRow) || right.isNull(rightRow)) {
      return compareNulls(left.isNull(leftRow), right.isNull(rightRow));
    }
    int order = Keys.compare(left, leftRow, right, rightRow);
    return descending ? -order : order;
  }

  private int compareNulls(boolean left, boolean right) {
    return nullsFirst ? Boolean.compare(right, left) : Boolean.compare(left, right);
  }
}
