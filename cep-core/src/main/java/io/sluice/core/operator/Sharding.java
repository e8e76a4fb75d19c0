package io.sluice.core.operator;

import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Which rows an operator must see together, and so how several copies of it can share its work.
 *
 * @param keys for each port, the columns by whose {@link Keys#shard} rows are given to the copies.
 *     The operator's snapshots are split the same way.
 * @param keyNames for {@code EXPLAIN}
 * @param origins for an output column, the column of port 0 whose value it repeats, or {@link
 *     #NO_ORIGIN}
 */
public record Sharding(
    Kind kind, List<List<Integer>> keys, String keyNames, IntUnaryOperator origins) {
  public static final int NO_ORIGIN = -1;

  public static final Sharding WHOLE = new Sharding(Kind.WHOLE, List.of(), "", column -> NO_ORIGIN);

  /** What the copies may be given. */
  public enum Kind {
    /** Any rows, as it keeps none. */
    ANY,
    /** All the rows of a key go to one copy. */
    BY_KEY,
    /** There can be only one copy. */
    WHOLE
  }

  public static Sharding any(IntUnaryOperator origins) {
    return new Sharding(Kind.ANY, List.of(), "", origins);
  }

  /** For an operator with one port. With no keys it is {@link #WHOLE}. */
  public static Sharding by(List<Field> input, List<Integer> keys, IntUnaryOperator origins) {
    return keys.isEmpty()
        ? WHOLE
        : new Sharding(Kind.BY_KEY, List.of(keys), Keys.names(input, keys), origins);
  }

  /** For an operator whose output begins with its input. */
  public static Sharding by(List<Field> input, List<Integer> keys) {
    return by(input, keys, leading(input));
  }

  /** The origins of an output that begins with these columns of the input. */
  public static IntUnaryOperator picked(List<Integer> columns) {
    return column -> column < columns.size() ? columns.get(column) : NO_ORIGIN;
  }

  /** The origins of an output that begins with the whole input. */
  public static IntUnaryOperator leading(List<Field> input) {
    return column -> column < input.size() ? column : NO_ORIGIN;
  }

  public List<Integer> originsOf(List<Integer> outputColumns) {
    return outputColumns.stream().map(origins::applyAsInt).toList();
  }
}
