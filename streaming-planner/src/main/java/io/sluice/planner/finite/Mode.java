package io.sluice.planner.finite;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MODE: the most frequent value, and of several such the least. */
public final class Mode extends SortedAggregate {
  private static final long serialVersionUID = 1;

  @Override
  public String name() {
    return "MODE";
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    return argumentTypes.get(0);
  }

  @Override
  Comparator<List<?>> order() {
    return Values::compare;
  }

  @Override
  @Nullable Object ofSorted(List<List<?>> rows) {
    Object mode = null;
    int most = 0;
    int from = 0;
    for (int row = 0; row < rows.size(); row++) {
      from = Values.equal(rows.get(from), rows.get(row)) ? from : row;
      if (row - from + 1 > most) {
        most = row - from + 1;
        mode = rows.get(row).get(0);
      }
    }
    return mode;
  }
}
