package io.sluice.planner.finite;

import io.sluice.core.batch.Values;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of one partition of an OVER, by their positions in its order. */
final class OverPartition {
  private final RowBuffer buffer;
  private final List<Field> fields;
  private final List<SortKey> order;
  private final int[] rows;
  private final int[] firstPeer;
  private final int[] afterPeers;

  OverPartition(RowBuffer buffer, List<Field> fields, List<SortKey> order, int[] rows) {
    this.buffer = buffer;
    this.fields = fields;
    this.order = order;
    this.rows = rows;
    firstPeer = new int[rows.length];
    afterPeers = new int[rows.length];
    RowOrder peers = new RowOrder(buffer, order, false);
    int from = 0;
    for (int to = 1; to <= rows.length; to++) {
      if (to == rows.length || peers.compare(rows[from], rows[to]) != 0) {
        Arrays.fill(firstPeer, from, to, from);
        Arrays.fill(afterPeers, from, to, to);
        from = to;
      }
    }
  }

  int size() {
    return rows.length;
  }

  /** The number in the buffer. */
  int row(int position) {
    return rows[position];
  }

  /** The first position that sorts alike. */
  int firstPeer(int position) {
    return firstPeer[position];
  }

  int afterPeers(int position) {
    return afterPeers[position];
  }

  /** Where a row's frame begins. Neither this nor its end goes back from one row to the next. */
  int frameStart(WindowFrame frame, int position) {
    return frame.from() == null ? 0 : bound(frame.range(), frame.from(), position, false);
  }

  /** The position after a row's frame, which is empty if that is not after its start. */
  int frameEnd(WindowFrame frame, int position) {
    return frame.to() == null ? size() : bound(frame.range(), frame.to(), position, true);
  }

  /** The positions of a row's frame, without those that it excludes. */
  IntStream members(WindowFrame frame, int position) {
    return IntStream.range(frameStart(frame, position), frameEnd(frame, position))
        .filter(
            other ->
                switch (frame.exclusion()) {
                  case NO_OTHERS -> true;
                  case CURRENT_ROW -> other != position;
                  case GROUP -> firstPeer[other] != firstPeer[position];
                  case TIES -> other == position || firstPeer[other] != firstPeer[position];
                });
  }

  private int bound(boolean range, BigDecimal distance, int position, boolean isEnd) {
    if (!range) {
      return (int) Math.max(0, Math.min(size(), position + distance.longValue() + (isEnd ? 1 : 0)));
    }
    Object value = distance.signum() == 0 ? null : key(position);
    if (value == null) {
      return isEnd ? afterPeers[position] : firstPeer[position];
    }
    SortKey key = order.get(0);
    Object wanted = plus((Number) value, key.descending() ? distance.negate() : distance);
    int low = 0;
    int high = size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      Object other = key(middle);
      int side =
          other == null
              ? (key.nullsFirst() ? -1 : 1)
              : Values.compare(other, wanted) * (key.descending() ? -1 : 1);
      if (side < 0 || (side == 0 && isEnd)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private @Nullable Object key(int position) {
    int column = order.get(0).column();
    return buffer.columns()[column].box(rows[position], fields.get(column).type());
  }

  private static Number plus(Number value, BigDecimal distance) {
    if (value instanceof Double real) {
      return real + distance.doubleValue();
    }
    return distance.add(
        value instanceof BigDecimal exact ? exact : BigDecimal.valueOf(value.longValue()));
  }
}
