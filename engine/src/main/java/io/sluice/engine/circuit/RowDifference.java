package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.state.ValueKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What must enter and leave to make one bag of rows another. For one thread at a time. */
public final class RowDifference {
  private final List<Field> columns;

  /** How often each row must enter; negative for how often it must leave. */
  private final Map<ValueKey, Integer> counts = new LinkedHashMap<>();

  public RowDifference(List<Field> columns) {
    this.columns = columns;
  }

  /** Counts changes that only the bag which is wanted has had. */
  public void add(Batch changes) {
    count(changes, 1);
  }

  /** Counts changes that only the bag which is there has had. */
  public void subtract(Batch changes) {
    count(changes, -1);
  }

  /** One update, with the rows that leave first; nothing if the bags are equal. */
  public Optional<Batch> toUpdate() {
    List<List<?>> rows = new ArrayList<>();
    counts.forEach((row, count) -> repeat(row, -count, rows));
    int leaving = rows.size();
    counts.forEach((row, count) -> repeat(row, count, rows));
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    boolean[] removals = new boolean[rows.size()];
    boolean[] continuations = new boolean[rows.size()];
    Arrays.fill(removals, 0, leaving, true);
    Arrays.fill(continuations, 1, rows.size(), true);
    return Optional.of(
        new Batch(Rows.of(columns, rows), new long[rows.size()])
            .withRemovals(removals)
            .withContinuations(continuations));
  }

  private void count(Batch changes, int sign) {
    for (int row = 0; row < changes.size(); row++) {
      counts.merge(
          new ValueKey(changes.rows().box(row, columns)),
          changes.isRemoval(row) ? -sign : sign,
          (before, change) -> before + change == 0 ? null : before + change);
    }
  }

  private static void repeat(ValueKey row, int count, List<List<?>> rows) {
    rows.addAll(Collections.nCopies(Math.max(0, count), (List<?>) requireNonNull(row.value())));
  }
}
