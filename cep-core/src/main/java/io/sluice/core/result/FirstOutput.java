package io.sluice.core.result;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** {@code OUTPUT FIRST}: a key gives the rows of one update, and then rests. */
final class FirstOutput implements PeriodOutput {
  private static final int UNTIL = 0;
  private static final int UPDATES = 1;

  private final OutputRateSpec spec;
  private final Target target;
  private final boolean keyed;

  /** Until when each key rests, and for how many more updates; in order of that time. */
  private final BoxedRows resting = new BoxedRows();

  /** For the keys of the present update, whether it is their first. */
  private Map<ValueKey, Boolean> decided = new HashMap<>();

  FirstOutput(OutputRateSpec spec, Target target) {
    this.spec = spec;
    this.target = target;
    keyed = !spec.input().keys().isEmpty();
  }

  @Override
  public void beginUpdate(long time) {
    decided = new HashMap<>();
    expire(time);
  }

  @Override
  public void take(List<?> row, boolean removal, long time) {
    if (spec.gives(removal)
        && decided.computeIfAbsent(spec.input().keyOf(row), key -> isFirst(key, time))) {
      target.give(row, removal);
    }
  }

  private boolean isFirst(ValueKey key, long time) {
    List<?> rest = resting.get(key);
    if (keyed && spec.countsEvents()) {
      long updates = (rest == null ? spec.amount() : (Long) rest.get(UPDATES)) - 1;
      resting.remove(key);
      if (updates > 0) {
        resting.put(key, List.of(spec.input().expiry(time), updates));
      }
    } else if (rest == null) {
      resting.put(key, List.of(keyed ? time + spec.amount() : Operator.NO_DEADLINE));
    }
    return rest == null;
  }

  @Override
  public void endPeriod(long time) {
    if (!keyed) {
      resting.clear();
    }
  }

  @Override
  public boolean isEmpty() {
    return keyed || resting.isEmpty();
  }

  @Override
  public long deadline() {
    return resting.isEmpty() ? Operator.NO_DEADLINE : (Long) resting.oldest().getValue().get(UNTIL);
  }

  @Override
  public void expire(long time) {
    while (deadline() <= time && deadline() != Operator.NO_DEADLINE) {
      resting.remove(resting.oldest().getKey());
    }
  }

  @Override
  public long bytes() {
    return resting.bytes();
  }

  @Override
  public void write(StateWriter state) {
    resting.write(state);
  }

  @Override
  public void read(StateReader state) {
    resting.read(state);
  }
}
