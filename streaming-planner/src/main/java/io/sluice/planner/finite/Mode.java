package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MODE: the most frequent value, and of several such the least. */
public final class Mode extends SortedAggregate implements OrderStatistic {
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
    List<?> current = List.of();
    int count = 0;
    for (List<?> row : rows) {
      if (count == 0 || !Values.equal(current.get(0), row.get(0))) {
        current = row;
        count = 0;
      }
      if (++count > most) {
        most = count;
        mode = row.get(0);
      }
    }
    return mode;
  }

  @Override
  public boolean isDescending() {
    return false;
  }

  @Override
  public boolean takes(Object value) {
    return true;
  }

  @Override
  public List<?> summary(List<List<?>> sorted) {
    return List.of(requireNonNull(ofSorted(sorted)));
  }
}
