package io.sluice.core.state;

import io.sluice.core.batch.Values;
import org.jspecify.annotations.Nullable;

/** A boxed value as the key of a map, equal to another as {@link Values} defines it. */
public record ValueKey(@Nullable Object value) implements Comparable<ValueKey> {
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ValueKey key && Values.equal(value, key.value);
  }

  @Override
  public int hashCode() {
    return Values.hash(value);
  }

  @Override
  public int compareTo(ValueKey other) {
    return Values.compare(value, other.value);
  }
}
