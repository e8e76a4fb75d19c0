package io.sluice.core.result;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * {@code OUTPUT SNAPSHOT} of events: those that have not left, with their groups' present values.
 */
final class SnapshotOutput implements PeriodOutput {
  private static final int FIRST = 0;
  private static final int NEXT = 1;

  private final OutputRateSpec.Input input;
  private final Target target;

  /** In the order of entry. A key is an event's values, and its number among equal events. */
  private final BoxedRows present = new BoxedRows();

  /** For an event's values, the range of those numbers. Of equal events the oldest leaves. */
  private final BoxedRows numbers = new BoxedRows();

  private final BoxedRows groups = new BoxedRows();

  SnapshotOutput(OutputRateSpec.Input input, Target target) {
    this.input = input;
    this.target = target;
  }

  @Override
  public void take(List<?> row, boolean removal, long time) {
    List<?> event = input.withoutAggregates(row);
    ValueKey values = new ValueKey(event);
    List<?> range = numbers.get(values);
    long first = range == null ? 0 : (Long) range.get(FIRST);
    long next = range == null ? 0 : (Long) range.get(NEXT);
    if (removal) {
      present.remove(new ValueKey(List.of(event, first++)));
    } else {
      present.put(new ValueKey(List.of(event, next++)), row);
    }
    if (first < next) {
      numbers.put(values, List.of(first, next));
    } else {
      numbers.remove(values);
    }
    if (input.aggregates() > 0) {
      groups.put(input.keyOf(row), row);
    }
  }

  @Override
  public void endPeriod(long time) {
    Set<ValueKey> used = new HashSet<>();
    present.forEach(
        (unused, row) -> {
          ValueKey key = input.keyOf(row);
          List<?> group = groups.get(key);
          used.add(key);
          target.give(group == null ? row : input.updated(row, group), false);
        });
    groups.removeIf((key, row) -> !used.contains(key));
  }

  @Override
  public boolean isEmpty() {
    return present.isEmpty() && groups.isEmpty();
  }

  @Override
  public long bytes() {
    return present.bytes() + numbers.bytes() + groups.bytes();
  }

  @Override
  public void write(StateWriter state) {
    List.of(present, numbers, groups).forEach(rows -> rows.write(state));
  }

  @Override
  public void read(StateReader state) {
    List.of(present, numbers, groups).forEach(rows -> rows.read(state));
  }
}
