package io.sluice.core.datawindow;

import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.text.Units;
import java.io.Serializable;
import java.util.List;

/** One of the windows of a {@link DataWindow.Intersection}. */
public sealed interface RetentionRule extends Serializable {
  String explain(List<Field> input);

  List<?> describe();

  /** The columns by whose values it keeps events apart, besides those of the intersection. */
  default List<Integer> keys() {
    return List.of();
  }

  /** {@code length(n)}, or with keys and a size of 1, {@code unique(k)}. */
  record Last(long size, List<Integer> keys) implements RetentionRule {
    @Override
    public String explain(List<Field> input) {
      return new DataWindow.Length(size, keys).explain(input);
    }

    @Override
    public List<?> describe() {
      return List.of("last", size, keys);
    }
  }

  /**
   * Admits an event while it holds fewer than {@code size}: {@code firstlength(n)}, or with keys
   * and a size of 1, {@code firstunique(k)}.
   */
  record First(long size, List<Integer> keys) implements RetentionRule {
    @Override
    public String explain(List<Field> input) {
      return keys.isEmpty() ? "firstlength(" + size + ")" : "firstunique" + Keys.names(input, keys);
    }

    @Override
    public List<?> describe() {
      return List.of("first", size, keys);
    }
  }

  /** The first {@code size} events in an order. Of equal ones, the oldest leaves. */
  record Sorted(long size, List<SortKey> order) implements RetentionRule {
    @Override
    public String explain(List<Field> input) {
      return "sort(" + size + ", " + SortKey.explain(order, input) + ")";
    }

    @Override
    public List<?> describe() {
      return List.of(
          "sort",
          size,
          order.stream()
              .map(key -> List.of(key.column(), key.descending(), key.nullsFirst()))
              .toList());
    }
  }

  /**
   * The other rules choose among the events of the next batch, and begin afresh when this window,
   * which {@link DataWindow#batches}, releases it.
   */
  record Batched(DataWindow window) implements RetentionRule {
    @Override
    public String explain(List<Field> input) {
      return window.explain(input);
    }

    @Override
    public List<?> describe() {
      return window.describe();
    }
  }

  /** As {@link DataWindow.Time}. */
  record Period(long millis) implements RetentionRule {
    @Override
    public String explain(List<Field> input) {
      return new DataWindow.Time(millis).explain(input);
    }

    @Override
    public List<?> describe() {
      return List.of("time", millis);
    }
  }

  /**
   * An event leaves when one enters whose time in a DATETIME column is at least {@code millis}
   * later. One with NULL there is a row error.
   */
  record ColumnPeriod(int column, long millis) implements RetentionRule {
    @Override
    public String explain(List<Field> input) {
      return "ext_timed(" + input.get(column).name() + ", " + Units.DURATION.format(millis) + ")";
    }

    @Override
    public List<?> describe() {
      return List.of("ext_timed", column, millis);
    }
  }
}
