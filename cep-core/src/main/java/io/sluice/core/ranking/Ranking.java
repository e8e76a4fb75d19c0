package io.sluice.core.ranking;

import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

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

  StateDescriptor.Builder describe(String kind, Lineage rows) {
    return StateDescriptor.of(kind, 1, List.of(rows))
        .with("columns", rows.columns())
        .with("key", rows.columns(partition))
        .with(
            "order",
            order.stream()
                .map(key -> List.of(key.column(), key.descending(), key.nullsFirst()))
                .toList())
        .with("ranks", function, limit);
  }

  String explain(List<Field> input) {
    return "%s%s by %s in order of %s"
        .formatted(
            function,
            limit == Long.MAX_VALUE ? "" : " <= " + limit,
            Keys.names(input, partition),
            SortKey.explain(order, input));
  }
}
