package io.sluice.core.relational;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code function() OVER (PARTITION BY partition ORDER BY order) <= limit}. Rows that sort alike
 * stay in the order in which they came.
 *
 * @param limit the highest rank that is kept; {@code Long.MAX_VALUE} keeps all
 */
public record Ranking(Kind function, List<Integer> partition, List<SortKey> order, long limit)
    implements Serializable {
  /** The ranking functions. */
  public enum Kind {
    ROW_NUMBER,
    RANK,
    DENSE_RANK
  }

  /** A column to sort by, in the order of {@link Values}. NULL's place does not turn with it. */
  public record SortKey(int column, boolean descending, boolean nullsFirst)
      implements Serializable {
    public int compare(@Nullable Object left, @Nullable Object right) {
      if (left == null || right == null) {
        return Boolean.compare(left == null, right == null) * (nullsFirst ? -1 : 1);
      }
      return descending ? Values.compare(right, left) : Values.compare(left, right);
    }

    int compare(Column[] leftRows, int leftRow, Column[] rightRows, int rightRow) {
      Column left = leftRows[column];
      Column right = rightRows[column];
      if (left.isNull(leftRow) || right.isNull(rightRow)) {
        return Boolean.compare(left.isNull(leftRow), right.isNull(rightRow))
            * (nullsFirst ? -1 : 1);
      }
      int order;
      if (left instanceof LongColumn longs) {
        order = Long.compare(longs.values()[leftRow], ((LongColumn) right).values()[rightRow]);
      } else if (left instanceof DoubleColumn doubles) {
        order =
            Values.compareDoubles(
                doubles.values()[leftRow], ((DoubleColumn) right).values()[rightRow]);
      } else {
        order =
            Values.compare(
                ((ObjectColumn) left).values()[leftRow], ((ObjectColumn) right).values()[rightRow]);
      }
      return descending ? -order : order;
    }
  }

  public Ranking {
    partition = List.copyOf(partition);
    order = List.copyOf(order);
  }

  /** The rank of the row that follows {@code before} others, the last of which has {@code rank}. */
  long nextRank(long before, long rank, boolean tied) {
    if (tied && function != Kind.ROW_NUMBER) {
      return rank;
    }
    return (function == Kind.DENSE_RANK ? rank : before) + 1;
  }

  static List<Field> withRank(List<Field> input) {
    List<Field> fields = new ArrayList<>(input);
    fields.add(new Field("rank", DataType.BIGINT));
    return fields;
  }

  String explain(List<Field> input) {
    return "%s%s by %s in order of %s"
        .formatted(
            function,
            limit == Long.MAX_VALUE ? "" : " <= " + limit,
            Keys.names(input, partition),
            order.stream()
                .map(key -> input.get(key.column).name() + (key.descending ? " DESC" : ""))
                .collect(Collectors.joining(", ")));
  }
}
