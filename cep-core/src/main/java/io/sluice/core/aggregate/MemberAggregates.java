package io.sluice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a part for each event, and finds it by the event's arguments when it is removed. Where
 * order matters, all its columns count, so that an event is not taken for an older one.
 */
final class MemberAggregates extends GroupAggregates {
  private static final long BYTES_PER_MEMBER = 160;

  private final List<Integer> arguments;
  private final List<Field> input;
  private final RollingAggregates rolling;
  private final Map<Member, Deque<Integer>> parts = new HashMap<>();
  private final Map<Integer, Member> members = new HashMap<>();
  private long memberBytes;

  /** How many events a {@link RollingAggregates} saved with no values. They leave first. */
  private int unnamed;

  private record Member(int group, ValueKey arguments) implements Comparable<Member> {
    /** For the map, when hashes collide. */
    @Override
    public int compareTo(Member other) {
      return group == other.group
          ? arguments.compareTo(other.arguments)
          : Integer.compare(group, other.group);
    }

    long bytes() {
      return BYTES_PER_MEMBER + ValueSizes.estimate(arguments.value());
    }
  }

  MemberAggregates(List<AggregateCall> calls, List<Field> input, OperatorContext context) {
    super(calls.size(), context);
    this.input = input;
    arguments =
        calls.stream().anyMatch(AggregateCall::dependsOnOrder)
            ? IntStream.range(0, input.size()).boxed().toList()
            : calls.stream().flatMap(call -> call.arguments().stream()).distinct().toList();
    rolling = new RollingAggregates(calls, input, RollingAggregates.Leaving.IN_ANY_ORDER, context);
  }

  @Override
  public void reserve(int group) {
    rolling.reserve(group);
  }

  @Override
  public void useTimes(long @Nullable [] times) {
    rolling.useTimes(times);
  }

  @Override
  public void add(int group, Column[] columns, int row) {
    register(memberOf(group, columns, row), rolling.addPart(group, columns, row));
  }

  @Override
  public boolean remove(int group, Column[] columns, int row) {
    return (unnamed > 0 && remove(new Member(group, new ValueKey(null))))
        || remove(memberOf(group, columns, row));
  }

  /** Of equal events, the oldest goes. */
  private boolean remove(Member member) {
    Deque<Integer> equal = parts.get(member);
    if (equal == null) {
      return false;
    }
    int part = equal.removeFirst();
    if (equal.isEmpty()) {
      parts.remove(member);
    }
    memberBytes -= requireNonNull(members.remove(part)).bytes();
    unnamed -= member.arguments.value() == null ? 1 : 0;
    rolling.removePart(part);
    return true;
  }

  private void register(Member member, int part) {
    parts.computeIfAbsent(member, unused -> new ArrayDeque<>(1)).add(part);
    members.put(part, member);
    memberBytes += member.bytes();
    unnamed += member.arguments.value() == null ? 1 : 0;
  }

  private Member memberOf(int group, Column[] columns, int row) {
    List<@Nullable Object> values = new ArrayList<>(arguments.size());
    for (int argument : arguments) {
      values.add(columns[argument].box(row, input.get(argument).type()));
    }
    return new Member(group, new ValueKey(values));
  }

  @Override
  public void clear(int group) {
    while (!rolling.isEmpty(group)) {
      remove(requireNonNull(members.get(rolling.oldest(group))));
    }
  }

  @Override
  void result(int call, int group, ColumnBuilder target, int row) {
    rolling.result(call, group, target, row);
  }

  @Override
  public long bytes(int groupsInUse) {
    return memberBytes + rolling.bytes(groupsInUse);
  }

  @Override
  public void write(int group, StateWriter state) {
    state.writeInt(rolling.size(group));
    for (int part = rolling.oldest(group); part != SlotPool.NONE; part = rolling.next(part)) {
      state.writeValue(requireNonNull(members.get(part)).arguments().value());
      rolling.writePart(part, state);
    }
  }

  @Override
  public void read(int group, StateReader state) {
    reserve(group);
    for (int left = state.readInt(); left > 0; left--) {
      register(new Member(group, new ValueKey(state.readValue())), rolling.readPart(group, state));
    }
  }
}
