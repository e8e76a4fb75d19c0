package io.sluice.planner.finite;

import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.DataType;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * COLLECT in a given order. After the value come the keys, each in an array so as to be not NULL.
 */
public final class OrderedCollect extends SortedAggregate {
  private static final long serialVersionUID = 1;

  private final SortKey[] keys;

  public OrderedCollect(List<SortKey> keys) {
    this.keys = keys.toArray(new SortKey[0]);
  }

  /** Calls with different orders must not be taken for one. */
  @Override
  public String name() {
    return Stream.of(keys)
        .map(
            key -> (key.descending() ? "_DESC" : "_ASC") + (key.nullsFirst() ? "_NULLS_FIRST" : ""))
        .collect(Collectors.joining("", "COLLECT", ""));
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    return DataType.array(argumentTypes.get(0));
  }

  @Override
  Comparator<List<?>> order() {
    return Stream.of(keys)
        .map(
            key ->
                Comparator.<List<?>, @Nullable Object>comparing(
                    row -> ((List<?>) row.get(key.column())).get(0), key::compare))
        .reduce(Comparator::thenComparing)
        .orElseThrow();
  }

  @Override
  Object ofSorted(List<List<?>> rows) {
    return rows.stream().map(row -> row.get(0)).toList();
  }
}
