package io.sluice.core.scan;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Values;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Values that a filter is sure to leave out, with no error: NULL, and those that are of the kind of
 * the bounds and outside them, or none of the keys. A value of another kind, or NaN, may pass.
 * Numbers compare exactly, as {@link Values} does. Safe for many threads.
 */
public final class ColumnTest {
  private final int column;
  private final @Nullable Object low;
  private final @Nullable Object high;

  /** Empty if any value between the bounds may pass. */
  private final NavigableSet<Object> keys = new TreeSet<>(Values.ORDER);

  /** If there is one, it alone says which values other than NULL are left out. */
  private @Nullable Predicate<Object> unwanted;

  private final Map<@Nullable Object[], boolean[]> verdicts =
      Collections.synchronizedMap(new WeakHashMap<>());

  private ColumnTest(int column, @Nullable Object low, @Nullable Object high) {
    this.column = column;
    this.low = low;
    this.high = high;
  }

  /** Both bounds are included, and null is none. They are boxed values of one kind. */
  public static ColumnTest between(int column, @Nullable Object low, @Nullable Object high) {
    return new ColumnTest(column, low, high);
  }

  /** At least one key, all of one kind. */
  public static ColumnTest among(int column, Collection<?> keys) {
    ColumnTest test =
        new ColumnTest(
            column, Collections.min(keys, Values.ORDER), Collections.max(keys, Values.ORDER));
    test.keys.addAll(keys);
    return test;
  }

  /** For a column of text or whole numbers. It is as safe for many threads as the predicate is. */
  public static ColumnTest unless(int column, Predicate<Object> unwanted) {
    ColumnTest test = new ColumnTest(column, null, null);
    test.unwanted = unwanted;
    return test;
  }

  /** One of the scan's columns, or {@link Split#ROWTIME}. */
  public int column() {
    return column;
  }

  /** The greatest value that passes, if the values of its kind have one. */
  public @Nullable Object high() {
    return high;
  }

  /** The one value of its kind that passes, or null if there are more. */
  public @Nullable Object onlyValue() {
    return Values.equal(low, high) ? low : null;
  }

  /** The only values of its kind that pass; none if it does not list them. */
  public Set<Object> keys() {
    Object only = onlyValue();
    return only == null ? Collections.unmodifiableSet(keys) : Set.of(only);
  }

  /** Whether all values between two that pass do so too. */
  public boolean isRange() {
    return keys.size() <= 1 && unwanted == null;
  }

  public boolean mayPass(@Nullable Object value) {
    return value != null && (unwanted == null ? mayPass(value, value) : !unwanted.test(value));
  }

  public boolean mayPass(ColumnStatistics values) {
    return values.min() != null && mayPass(values.min(), values.max());
  }

  /** Keeps those of the first {@code count} row numbers that may pass, and says how many. */
  public int select(Column values, int[] rows, int count) {
    int kept = values.nulls() == null ? count : keep(rows, count, row -> !values.isNull(row));
    if (values instanceof ObjectColumn objects) {
      // A predicate serves one split, too few rows to pay for judging a large dictionary.
      return objects.dictionary() == null
              || (unwanted != null && objects.dictionary().length > count)
          ? keep(rows, kept, row -> mayPass(objects.get(row)))
          : selectByDictionary(objects, rows, kept);
    }
    if (values instanceof LongColumn longs && unwanted != null) {
      return keep(rows, kept, row -> mayPass(longs.values()[row]));
    }
    if (values instanceof LongColumn longs) {
      kept = select(longs.values(), rows, kept);
      return keys.size() > 1 && low instanceof Number
          ? keep(rows, kept, row -> keys.contains(longs.values()[row]))
          : kept;
    }
    return select(((DoubleColumn) values).values(), rows, kept);
  }

  private boolean mayPass(Object least, @Nullable Object greatest) {
    if (!ColumnStatistics.areAlike(least, low == null ? high : low)) {
      return true;
    }
    if (!keys.isEmpty()) {
      Object next = keys.ceiling(least);
      return next != null && Values.compare(next, greatest) <= 0;
    }
    return (low == null || Values.compare(greatest, low) >= 0)
        && (high == null || Values.compare(least, high) <= 0);
  }

  @SuppressWarnings("ShortCircuitBoolean") // A branch would often be guessed wrong.
  private int select(long[] values, int[] rows, int count) {
    long least = low instanceof Long exact ? exact : (long) Math.floor(lowest());
    long greatest = high instanceof Long exact ? exact : (long) Math.ceil(highest());
    int kept = 0;
    for (int index = 0; index < count; index++) {
      int row = rows[index];
      rows[kept] = row;
      kept += values[row] >= least & values[row] <= greatest ? 1 : 0;
    }
    return kept;
  }

  @SuppressWarnings("ShortCircuitBoolean") // A branch would often be guessed wrong.
  private int select(double[] values, int[] rows, int count) {
    double least = lowest();
    double greatest = highest();
    int kept = 0;
    for (int index = 0; index < count; index++) {
      int row = rows[index];
      rows[kept] = row;
      kept += values[row] < least | values[row] > greatest ? 0 : 1;
    }
    return kept;
  }

  private int selectByDictionary(ObjectColumn values, int[] rows, int count) {
    boolean[] passes = verdicts.computeIfAbsent(values.dictionary(), this::judge);
    int[] ids = values.ids();
    int kept = 0;
    for (int index = 0; index < count; index++) {
      int row = rows[index];
      rows[kept] = row;
      kept += passes[ids[row]] ? 1 : 0;
    }
    return kept;
  }

  private boolean[] judge(@Nullable Object[] dictionary) {
    boolean[] passes = new boolean[dictionary.length];
    for (int id = 0; id < passes.length; id++) {
      passes[id] = mayPass(dictionary[id]);
    }
    return passes;
  }

  /** Not above the lower bound, whose conversion may round. */
  private double lowest() {
    if (low instanceof Boolean flag) {
      return flag ? 1 : 0;
    }
    return low instanceof Number number && !Double.isNaN(number.doubleValue())
        ? Math.nextDown(number.doubleValue())
        : Double.NEGATIVE_INFINITY;
  }

  private double highest() {
    if (high instanceof Boolean flag) {
      return flag ? 1 : 0;
    }
    return high instanceof Number number && !Double.isNaN(number.doubleValue())
        ? Math.nextUp(number.doubleValue())
        : Double.POSITIVE_INFINITY;
  }

  private static int keep(int[] rows, int count, IntPredicate test) {
    int kept = 0;
    for (int index = 0; index < count; index++) {
      if (test.test(rows[index])) {
        rows[kept++] = rows[index];
      }
    }
    return kept;
  }
}
