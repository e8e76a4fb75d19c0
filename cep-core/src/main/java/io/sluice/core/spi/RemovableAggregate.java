package io.sluice.core.spi;

/**
 * An aggregate that can take rows out again, in any order, which spares sliding windows some
 * merges. Implement it only if a removal leaves no trace; with floating point it seldom does.
 *
 * @param <S> the running value
 */
public interface RemovableAggregate<S> extends UserAggregate<S> {
  /** Takes out the rows of {@code part}, which were added or merged before. It stays as it is. */
  S remove(S state, S part);
}
