package io.sluice.core.operator;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A table outside the engine, as the host of a query offers it. Keys and rows are boxed values. */
public interface LookupTable {
  /** What the table holds for one key, or why that cannot be used. */
  record Answer(List<List<@Nullable Object>> rows, @Nullable String failure) {}

  /** The answer if it is at hand, and otherwise null. */
  @Nullable Answer probe(List<@Nullable Object> key);

  /**
   * Gets the answers without blocking. The host gives the query no input and takes no snapshot
   * until it has called {@code then}, which it does as it calls operators.
   */
  void fetch(List<List<@Nullable Object>> keys, Consumer<List<Answer>> then);
}
