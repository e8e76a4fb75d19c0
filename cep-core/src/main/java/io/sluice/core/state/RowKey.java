package io.sluice.core.state;

import io.sluice.core.batch.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Boxed values as the key of a map, equal as lists are. It has an order so that a {@code HashMap}
 * puts keys that collide in a tree, where it would search lists one by one.
 */
public record RowKey(List<? extends @Nullable Object> values) implements Comparable<RowKey> {
  @Override
  public int compareTo(RowKey other) {
    return Values.compare(values, other.values);
  }
}
