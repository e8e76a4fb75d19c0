package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates of groups that are made of parts, which enter and leave. A part is one event, or
 * the events of a pane. Each call has a {@link Combiner}, so that no result needs a rescan.
 */
public final class RollingAggregates extends GroupAggregates {
  private static final long BYTES_PER_LINK = 3 * Integer.BYTES;

  /** The order in which a group's parts leave. */
  public enum Leaving {
    OLDEST_FIRST,
    IN_ANY_ORDER
  }

  private final Aggregates parts;
  private final Combiner[] combiners;
  private final SlotPool pool = new SlotPool();
  private final SlotLists members = new SlotLists();
  private int[] groups = new int[0];
  private int groupCapacity;

  public RollingAggregates(
      List<AggregateCall> calls, List<Field> input, Leaving leaving, OperatorContext context) {
    super(calls.size(), context);
    parts = new Aggregates(calls, input, context);
    combiners = new Combiner[calls.size()];
    for (int i = 0; i < combiners.length; i++) {
      AggregateCall call = calls.get(i);
      combiners[i] = combiner(parts.calls[i], () -> Accumulators.of(call, input, context), leaving);
    }
  }

  private Combiner combiner(Accumulators own, Supplier<Accumulators> more, Leaving leaving) {
    return switch (own.removal) {
      case SLIDE, SUBTRACT -> new SubtractingCombiner(own, more.get());
      case MERGE_ALL -> new WalkingCombiner(own, more.get(), members);
      case MERGE_TOTALS ->
          leaving == Leaving.OLDEST_FIRST
              ? new TwoStackCombiner(own, more, members)
              : new TreeCombiner(own, more.get());
    };
  }

  @Override
  public void reserve(int group) {
    if (group >= groupCapacity) {
      groupCapacity = SlotPool.capacityFor(group);
      for (Combiner combiner : combiners) {
        combiner.growGroups(groupCapacity);
      }
    }
  }

  @Override
  public void add(int group, Column[] input, int row) {
    addPart(group, input, row);
  }

  @Override
  public void useTimes(long @Nullable [] times) {
    parts.useTimes(times);
  }

  /** Takes the event to be the group's oldest. */
  @Override
  public boolean remove(int group, Column[] input, int row) {
    removePart(oldest(group));
    return true;
  }

  @Override
  public void clear(int group) {
    while (!isEmpty(group)) {
      removePart(oldest(group));
    }
  }

  /** Adds an event as the group's newest part, and returns that part. */
  public int addPart(int group, Column[] input, int row) {
    int part = newPart();
    parts.add(part, input, row);
    return enter(group, part);
  }

  /** Adds the events of another's group as one part, and returns that part. */
  public int addPart(int group, Aggregates other, int otherGroup) {
    int part = newPart();
    parts.merge(part, other, otherGroup);
    return enter(group, part);
  }

  public void removePart(int part) {
    for (Combiner combiner : combiners) {
      combiner.leave(groups[part], part);
    }
    members.remove(groups[part], part);
    if (isEmpty(groups[part])) {
      for (Combiner combiner : combiners) {
        combiner.emptied(groups[part]);
      }
    }
    parts.clear(part);
    pool.release(part);
  }

  public int groupOf(int part) {
    return groups[part];
  }

  public boolean isEmpty(int group) {
    return size(group) == 0;
  }

  public int size(int group) {
    return members.size(group);
  }

  /** The group's oldest part, or {@link SlotPool#NONE}. */
  public int oldest(int group) {
    return members.first(group);
  }

  /** The part of the same group that entered next, or {@link SlotPool#NONE}. */
  public int next(int part) {
    return members.next(part);
  }

  @Override
  void result(int call, int group, ColumnBuilder target, int row) {
    combiners[call].result(group, target, row);
  }

  @Override
  public long bytes(int groupsInUse) {
    long bytes = parts.bytes(pool.size()) + BYTES_PER_LINK * (pool.size() + (long) groupsInUse);
    for (Combiner combiner : combiners) {
      bytes += combiner.bytes(groupsInUse, pool.size());
    }
    return bytes;
  }

  /** As {@link MemberAggregates} does, with no values by which to know the events. */
  @Override
  public void write(int group, StateWriter state) {
    state.writeInt(size(group));
    for (int part = oldest(group); part != SlotPool.NONE; part = next(part)) {
      state.writeValue(null);
      writePart(part, state);
    }
  }

  @Override
  public void read(int group, StateReader state) {
    reserve(group);
    for (int left = state.readInt(); left > 0; left--) {
      state.readValue();
      readPart(group, state);
    }
  }

  public void writePart(int part, StateWriter state) {
    parts.write(part, state);
  }

  /** Reads the group's next part, and returns it. */
  public int readPart(int group, StateReader state) {
    int part = newPart();
    parts.read(part, state);
    return enter(group, part);
  }

  private int newPart() {
    int part = pool.take();
    if (part >= groups.length) {
      groups = Arrays.copyOf(groups, SlotPool.capacityFor(part));
      parts.reserve(part);
      for (Combiner combiner : combiners) {
        combiner.growParts(groups.length);
      }
    }
    return part;
  }

  private int enter(int group, int part) {
    reserve(group);
    groups[part] = group;
    members.append(group, part);
    for (Combiner combiner : combiners) {
      combiner.enter(group, part);
    }
    return part;
  }
}
