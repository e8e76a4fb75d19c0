package io.sluice.core.state;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.stream.Collectors;

/** Hashes and compares the values that some columns have in a row. NULL equals NULL. */
public final class Keys {
  private static final int NULL_HASH = 0x5bd1e995;

  private Keys() {}

  public static Column[] columns(Rows rows, List<Integer> numbers) {
    Column[] columns = new Column[numbers.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = rows.column(numbers.get(i));
    }
    return columns;
  }

  public static List<Field> fields(List<Field> input, List<Integer> numbers) {
    return numbers.stream().map(input::get).toList();
  }

  /** The names of some columns, for {@code EXPLAIN}. */
  public static String names(List<Field> input, List<Integer> numbers) {
    return numbers.stream()
        .map(number -> input.get(number).name())
        .collect(Collectors.joining(", ", "(", ")"));
  }

  /** The shard that holds the state of a key. A key of no columns is in shard 0. */
  public static int shard(Column[] key, int row) {

    return (int) ((Integer.toUnsignedLong(hash(key, row)) * Operator.SHARDS) >>> Integer.SIZE);
  }

  /** The same in every JVM. Keys can be chosen to collide, so tables use {@link SecretHash}. */
  public static int hash(Column[] key, int row) {
    int hash = 0;
    for (Column column : key) {
      hash = mix(31 * hash + hash(column, row));
    }
    return hash;
  }

  private static int mix(int hash) {
    int mixed = hash * 0x9E3779B9;
    return mixed ^ (mixed >>> 15);
  }

  public static boolean equal(Column[] left, int leftRow, Column[] right, int rightRow) {
    for (int i = 0; i < left.length; i++) {
      if (!equal(left[i], leftRow, right[i], rightRow)) {
        return false;
      }
    }
    return true;
  }

  public static boolean hasNull(Column[] key, int row) {
    for (Column column : key) {
      if (column.isNull(row)) {
        return true;
      }
    }
    return false;
  }

  /** Whether SQL's {@code =} can find the key equal to another: it has no NULL and no NaN. */
  public static boolean canMatch(Column[] key, int row) {
    for (Column column : key) {
      if (column.isNull(row) || hasNan(column, row)) {
        return false;
      }
    }
    return true;
  }

  /** Of a value that is not NULL. */
  public static boolean hasNan(Column column, int row) {
    return column instanceof DoubleColumn reals
        ? Double.isNaN(reals.values()[row])
        : column instanceof ObjectColumn objects && Values.hasNan(objects.get(row));
  }

  /** Compares two values of one type, of which neither is NULL. */
  public static int compare(Column left, int leftRow, Column right, int rightRow) {
    if (left instanceof LongColumn longs) {
      return Long.compare(longs.values()[leftRow], ((LongColumn) right).values()[rightRow]);
    }
    return left instanceof DoubleColumn doubles
        ? Values.compareDoubles(
            doubles.values()[leftRow], ((DoubleColumn) right).values()[rightRow])
        : Values.compare(((ObjectColumn) left).get(leftRow), ((ObjectColumn) right).get(rightRow));
  }

  /** Compares two rows by some columns, with NULL first. */
  public static int compare(Column[] left, int leftRow, Column[] right, int rightRow) {
    for (int i = 0; i < left.length; i++) {
      int sign =
          left[i].isNull(leftRow) || right[i].isNull(rightRow)
              ? Boolean.compare(right[i].isNull(rightRow), left[i].isNull(leftRow))
              : compare(left[i], leftRow, right[i], rightRow);
      if (sign != 0) {
        return sign;
      }
    }
    return 0;
  }

  /** Of one value. It is the same in every JVM. */
  public static int hash(Column column, int row) {
    if (column.isNull(row)) {
      return NULL_HASH;
    }
    if (column instanceof LongColumn longs) {
      return Values.hashLong(longs.values()[row]);
    }
    return column instanceof ObjectColumn objects
        ? Values.hash(objects.get(row))
        : Values.hashDouble(((DoubleColumn) column).values()[row]);
  }

  private static boolean equal(Column left, int leftRow, Column right, int rightRow) {
    if (left instanceof ObjectColumn objects) {
      return Values.equal(objects.get(leftRow), ((ObjectColumn) right).get(rightRow));
    }
    if (left.isNull(leftRow) || right.isNull(rightRow)) {
      return left.isNull(leftRow) && right.isNull(rightRow);
    }
    if (left instanceof LongColumn longs) {
      return longs.values()[leftRow] == ((LongColumn) right).values()[rightRow];
    }
    double value = ((DoubleColumn) left).values()[leftRow];
    return Values.compareDoubles(value, ((DoubleColumn) right).values()[rightRow]) == 0;
  }
}
