package io.sluice.core.result;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.List;

/**
 * Holds a period's rows, all or the last of each key, and where the clause asks for it repeats the
 * latest row of a key that had none. The snapshot of groups is such a repeat too.
 */
final class HeldOutput implements PeriodOutput {
  private static final int ROW = 0;
  private static final int EXPIRY = 1;
  private static final int PERIOD = 2;

  private final OutputRateSpec.Input input;
  private final Target target;
  private final boolean snapshot;
  private final boolean holdsEach;
  private final boolean repeats;
  private final BoxedRows leaving = new BoxedRows();
  private final BoxedRows entering = new BoxedRows();

  /** Each key's latest row, when it is forgotten, and in which period it entered. */
  private final BoxedRows latest = new BoxedRows();

  private long period;

  HeldOutput(OutputRateSpec spec, Target target) {
    this.target = target;
    input = spec.input();
    boolean keyed = !input.keys().isEmpty();
    boolean all = spec.mode() == OutputRateSpec.Mode.ALL;
    snapshot = spec.mode() == OutputRateSpec.Mode.SNAPSHOT;
    holdsEach = spec.mode() == OutputRateSpec.Mode.DEFAULT || (all && !(keyed && input.ofGroups()));
    repeats = snapshot || (keyed ? all : input.ofGroups());
  }

  @Override
  public void take(List<?> row, boolean removal, long time) {
    ValueKey key = input.keyOf(row);
    if (holdsEach) {
      (removal ? leaving : entering).append(row);
    } else if (removal && snapshot) {
      latest.remove(key);
    } else if (removal && (!input.ofGroups() || leaving.get(key) == null)) {
      // A group leaves with the values that it had before the period.
      leaving.put(key, row);
    } else if (!removal && !repeats) {
      entering.put(key, row);
    }
    if (repeats && !removal) {
      latest.put(key, List.of(row, input.expiry(time), period));
    } else if (repeats && !input.ofGroups()) {
      List<?> last = latest.get(key);
      if (last != null) {
        latest.put(
            key, List.of(input.updated(rowOf(last), row), last.get(EXPIRY), last.get(PERIOD)));
      }
    }
  }

  @Override
  public void endPeriod(long time) {
    latest.removeIf((key, last) -> (Long) last.get(EXPIRY) <= time && (snapshot || !isNew(last)));
    leaving.forEach((key, row) -> target.give(row, true));
    if (input.ofGroups() && !snapshot) {
      repeat(true);
    }
    entering.forEach((key, row) -> target.give(row, false));
    repeat(false);
    leaving.clear();
    entering.clear();
    period++;
  }

  private void repeat(boolean removal) {
    latest.forEach(
        (key, last) -> {
          if (!isNew(last) || !(removal || holdsEach)) {
            target.give(rowOf(last), removal);
          }
        });
  }

  private boolean isNew(List<?> last) {
    return (Long) last.get(PERIOD) == period;
  }

  private static List<?> rowOf(List<?> last) {
    return (List<?>) last.get(ROW);
  }

  @Override
  public boolean isEmpty() {
    return leaving.isEmpty() && entering.isEmpty() && latest.isEmpty();
  }

  @Override
  public long repeatsUntil() {
    return latest.values().mapToLong(last -> (Long) last.get(EXPIRY)).max().orElse(Long.MIN_VALUE);
  }

  @Override
  public long bytes() {
    return leaving.bytes() + entering.bytes() + latest.bytes();
  }

  @Override
  public void write(StateWriter state) {
    state.writeLong(period);
    List.of(leaving, entering, latest).forEach(rows -> rows.write(state));
  }

  @Override
  public void read(StateReader state) {
    period = state.readLong();
    List.of(leaving, entering, latest).forEach(rows -> rows.read(state));
  }
}
