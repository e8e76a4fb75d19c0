package io.sluice.planner.runtime;

import io.sluice.core.batch.Values;
import io.sluice.core.convert.Casts;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Bounds of the values that can pass a condition, with the meaning of a {@link ColumnTest}: both
 * are included, null is none, and they say nothing of values of another kind.
 *
 * @param keys in order; empty if any value between the bounds may pass
 */
public record ValueRange(@Nullable Object low, @Nullable Object high, List<Object> keys) {
  static final ValueRange NOT_NULL = between(null, null);

  private static final int MOST_KEYS_SHOWN = 5;

  static ValueRange between(@Nullable Object low, @Nullable Object high) {
    return new ValueRange(low, high, low != null && low.equals(high) ? List.of(low) : List.of());
  }

  static ValueRange union(List<ValueRange> ranges) {
    List<ValueRange> some = ranges.stream().filter(range -> !range.isEmpty()).toList();
    if (some.isEmpty()) {
      return ranges.get(0);
    }
    if (!some.stream().allMatch(some.get(0)::isLike)) {
      return NOT_NULL;
    }
    if (some.stream().noneMatch(range -> range.keys.isEmpty())) {
      return among(
          some.stream()
              .flatMap(range -> range.keys.stream())
              .sorted(Values.ORDER)
              .distinct()
              .toList());
    }
    Object low = some.get(0).low;
    Object high = some.get(0).high;
    for (ValueRange range : some) {
      // NULL is the least of all values, which suits a lower bound only.
      low = Values.compare(range.low, low) < 0 ? range.low : low;
      high =
          high != null && (range.high == null || Values.compare(range.high, high) > 0)
              ? range.high
              : high;
    }
    return between(low, high);
  }

  ValueRange intersect(ValueRange other) {
    if (!isLike(other)) {
      return equals(NOT_NULL) ? other : this;
    }
    ValueRange both =
        between(
            Values.compare(other.low, low) > 0 ? other.low : low,
            high == null || (other.high != null && Values.compare(other.high, high) < 0)
                ? other.high
                : high);
    List<Object> common =
        Stream.concat(keys.stream(), other.keys.stream())
            .filter(key -> contains(key) && other.contains(key))
            .sorted(Values.ORDER)
            .distinct()
            .toList();
    return common.isEmpty() ? both : among(common);
  }

  ColumnTest toTest(int column) {
    return keys.isEmpty() ? ColumnTest.between(column, low, high) : ColumnTest.among(column, keys);
  }

  String explain(Field column) {
    Function<@Nullable Object, String> text = value -> text(value, column.type());
    if (!keys.isEmpty()) {
      return keys.stream()
          .limit(MOST_KEYS_SHOWN)
          .map(text)
          .collect(
              Collectors.joining(
                  ", ", column.name() + " in (", keys.size() > MOST_KEYS_SHOWN ? ", ...)" : ")"));
    }
    return column.name()
        + (low == null ? "" : " from " + text.apply(low))
        + (high == null ? "" : " up to " + text.apply(high))
        + (equals(NOT_NULL) ? " not null" : "");
  }

  private static String text(@Nullable Object bound, DataType type) {
    if (bound instanceof String text) {
      return "'" + text + "'";
    }
    if (type.kind() == TypeKind.DATETIME && bound instanceof Long millis) {
      return Casts.instantText(millis);
    }
    boolean coded =
        type.kind() == TypeKind.DATE || type.kind() == TypeKind.TIME || bound instanceof Bytes;
    return String.valueOf(coded ? Casts.tryCast(bound, type, DataType.STRING) : bound);
  }

  private static ValueRange among(List<Object> keys) {
    return new ValueRange(keys.get(0), keys.get(keys.size() - 1), keys);
  }

  private boolean contains(Object value) {
    return keys.isEmpty()
        ? Values.compare(value, low) >= 0 && (high == null || Values.compare(value, high) <= 0)
        : Collections.binarySearch(keys, value, Values.ORDER) >= 0;
  }

  private boolean isEmpty() {
    return high != null && Values.compare(low, high) > 0;
  }

  private boolean isLike(ValueRange other) {
    return ColumnStatistics.areAlike(someBound(), other.someBound());
  }

  private @Nullable Object someBound() {
    return low == null ? high : low;
  }
}
