package io.sluice.core.grouping;

import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The results that each group last gave, as saved with it. A removal must repeat them exactly, and
 * a {@link UserAggregate} may round otherwise once a restore has merged its parts in another order.
 * The built-in kinds are exact, so without such a call nothing is saved.
 */
final class GivenResults {
  private final Groups groups;
  private final List<Field> fields;
  private final boolean needed;

  /** Of the groups that no update has touched since they were restored. */
  private final Map<Integer, List<?>> restored = new HashMap<>();

  private long bytes;

  GivenResults(GroupAggregateSpec spec, Groups groups) {
    this.groups = groups;
    fields = spec.resultFields();
    needed =
        spec.outputRemovals()
            && spec.shape() != GroupAggregateSpec.Shape.PER_EVENT
            && spec.calls().stream().anyMatch(call -> call.user() != null);
  }

  /** Sets them in a row, for a group that is about to change. False if it gave none. */
  boolean take(int group, ColumnBuilder[] targets, int firstColumn, int row) {
    List<?> saved = forget(group);
    if (saved == null) {
      return groups.resultsAgain(group, targets, firstColumn, row);
    }
    for (int call = 0; call < saved.size(); call++) {
      targets[firstColumn + call].set(row, saved.get(call));
    }
    return true;
  }

  @Nullable List<?> forget(int group) {
    List<?> saved = restored.isEmpty() ? null : restored.remove(group);
    bytes -= saved == null ? 0 : ValueSizes.estimate(saved);
    return saved;
  }

  long bytes() {
    return bytes;
  }

  void write(int shard, StateWriter state) {
    int[] slots = needed ? groups.keys().slotsInShard(shard) : new int[0];
    groups.keys().write(slots, state, group -> state.writeValue(of(group)));
  }

  void read(StateReader state) {
    groups.keys().read(state, group -> restore(group, state));
  }

  /** Writes nothing unless it is needed. */
  void writeOne(int group, StateWriter state) {
    if (needed) {
      state.writeValue(of(group));
    }
  }

  void readOne(int group, StateReader state) {
    if (!state.isAtEnd()) {
      restore(group, state);
    }
  }

  private void restore(int group, StateReader state) {
    if (state.readValue() instanceof List<?> saved && needed) {
      restored.put(group, saved);
      bytes += ValueSizes.estimate(saved);
    }
  }

  private @Nullable List<?> of(int group) {
    if (restored.containsKey(group)) {
      return restored.get(group);
    }
    ColumnBuilder[] results = ColumnBuilder.of(fields, 1);
    return groups.resultsAgain(group, results, 0, 0) ? Rows.built(1, results).box(0, fields) : null;
  }
}
