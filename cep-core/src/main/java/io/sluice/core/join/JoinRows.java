package io.sluice.core.join;

import io.sluice.core.batch.Rows;
import io.sluice.core.state.Expiries;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.LingeringKeys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.function.Function;

/** The rows that a join holds of both inputs, under the keys that they share. */
final class JoinRows {
  static final int LEFT = 0;
  static final int RIGHT = 1;

  private static final int LOOKED_UP_AT_ONCE = 128;

  final KeyTable keys;
  private final LingeringKeys lingering;
  private final JoinSide[] sides;

  /** Only there so that the reads of {@link #lookUp} are not optimised away. */
  @SuppressWarnings("unused")
  private long fetched;

  JoinRows(
      Join join,
      Function<KeyLists, Expiries> leftExpiries,
      Function<KeyLists, Expiries> rightExpiries) {
    keys = new KeyTable(Keys.fields(join.left(), join.leftKeys()));
    lingering = new LingeringKeys(keys);
    boolean padsLeft = join.type().padsLeftRows();
    boolean padsRight = join.type().padsRightRows();
    sides =
        new JoinSide[] {
          new JoinSide(join.left(), join.leftKeys(), keys, padsLeft, padsRight, leftExpiries),
          new JoinSide(join.right(), join.rightKeys(), keys, padsRight, padsLeft, rightExpiries)
        };
  }

  static int other(int port) {
    return 1 - port;
  }

  JoinSide side(int port) {
    return sides[port];
  }

  /**
   * The slot of a row's key. Rows must be asked for in ascending order, and with no {@link #sweep}
   * in between.
   */
  int keySlot(SideInput input, int row) {
    if (row - input.firstLookedUp >= input.keySlots.length) {
      lookUp(input, row);
    }
    return input.keySlots[row - input.firstLookedUp];
  }

  /** Also reads where the keys' lists begin, in a loop in which the cache misses overlap. */
  private void lookUp(SideInput input, int from) {
    // It begins with few, as a join in order of time may take only a row or two of a batch.
    int wanted = Math.min(Math.max(4, 2 * input.keySlots.length), LOOKED_UP_AT_ONCE);
    int count = Math.min(wanted, input.batch.size() - from);
    int[] slots = input.keySlots.length == count ? input.keySlots : new int[count];
    keys.addAll(input.key, from, from + count, slots);
    lingering.note(slots, count);
    reserve();
    input.keySlots = slots;
    input.firstLookedUp = from;
    KeyLists own = sides[input.port].lists;
    KeyLists others = sides[other(input.port)].lists;
    long sum = 0;
    for (int key : slots) {
      int first = others.first(key);
      sum += own.last(key) + others.start(first) + others.next(first);
    }
    fetched = sum;
  }

  private void reserve() {
    sides[LEFT].lists.reserve(keys.limit());
    sides[RIGHT].lists.reserve(keys.limit());
  }

  /** Lets go of keys that have no rows. All dropped rows must have been freed. */
  void sweep() {
    lingering.sweep((long) sides[LEFT].size() + sides[RIGHT].size(), this::isIdle, key -> {});
  }

  long earliestExpiry() {
    return Math.min(sides[LEFT].expiries.earliest(), sides[RIGHT].expiries.earliest());
  }

  /** The values of the first {@code count} of the given pairs. */
  Rows gather(int[] leftSlots, int[] rightSlots, int count) {
    Rows left = sides[LEFT].values.gather(leftSlots, count);
    return left.beside(sides[RIGHT].values.gather(rightSlots, count));
  }

  long bytes() {
    return keys.bytes() + sides[LEFT].bytes() + sides[RIGHT].bytes();
  }

  void write(int shard, StateWriter state) {
    int[] slots = Arrays.stream(keys.slotsInShard(shard)).filter(key -> !isIdle(key)).toArray();
    keys.write(
        slots,
        state,
        key -> {
          sides[LEFT].write(key, state);
          sides[RIGHT].write(key, state);
        });
  }

  void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      int key = keys.add(state.readList());
      lingering.note(key);
      reserve();
      sides[LEFT].read(key, state);
      sides[RIGHT].read(key, state);
    }
  }

  private boolean isIdle(int key) {
    return sides[LEFT].lists.first(key) == KeyLists.END
        && sides[RIGHT].lists.first(key) == KeyLists.END;
  }
}
