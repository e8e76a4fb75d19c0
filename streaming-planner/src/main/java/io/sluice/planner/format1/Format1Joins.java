package io.sluice.planner.format1;

import io.sluice.core.join.Join;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Converts joins. One whose key is a schemaless field beside a DATE, TIME or BYTEA now holds that
 * key in a further column, in one spelling. A stored row keeps the spelling that it was filed
 * under.
 */
final class Format1Joins {
  private Format1Joins() {}

  /** Only a join that takes its rows in order of time has rows that {@code wait}. */
  static UnaryOperator<byte[]> of(Join join, boolean changing, boolean wait) {
    return shard -> {
      StateReader in = new StateReader(shard);
      StateWriter out = new StateWriter();
      copyLongs(in, out, 2);
      int keys = in.readInt();
      out.writeInt(keys);
      for (; keys > 0; keys--) {
        out.writeValue(in.readValue());
        copyHeld(in, out, widening(join.left(), join.leftKeys()));
        copyHeld(in, out, widening(join.right(), join.rightKeys()));
      }
      copyLongs(in, out, changing ? 2 : 0);
      if (wait) {
        Format1Copier.copyWaiting(in, out, widening(join.left(), join.leftKeys()));
        Format1Copier.copyWaiting(in, out, widening(join.right(), join.rightKeys()));
      }
      return out.toBytes();
    };
  }

  private static void copyHeld(StateReader in, StateWriter out, UnaryOperator<List<?>> widening) {
    int rows = in.readInt();
    out.writeInt(rows);
    for (; rows > 0; rows--) {
      out.writeValue(widening.apply(in.readList()));
      copyLongs(in, out, 3);
    }
  }

  /** The keys came first in a row, in their order, and a repeated one only once. */
  private static UnaryOperator<List<?>> widening(List<Field> fields, List<Integer> keys) {
    return row -> {
      List<@Nullable Object> wide = new ArrayList<>(row);
      int place = 0;
      for (int key = 0; key < keys.size() && wide.size() < fields.size(); key++) {
        if (keys.get(key) == wide.size()) {
          wide.add(row.get(Math.min(place++, row.size() - 1)));
        } else if (keys.get(key) == place) {
          place++;
        }
      }
      return wide;
    };
  }

  private static void copyLongs(StateReader in, StateWriter out, int count) {
    for (int left = count; left > 0; left--) {
      out.writeLong(in.readLong());
    }
  }
}
