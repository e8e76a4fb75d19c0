package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.state.ValueKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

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
    List<List<?>> rows = rows(-1);
    int leaving = rows.size();
    rows.addAll(rows(1));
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

  /**
   * Cancels each row that must leave against one that must enter and differs only in some columns.
   *
   * @param pairs is given the two, in that order
   */
  void cancelExcept(List<Integer> ignored, BiConsumer<List<?>, List<?>> pairs) {
    Map<ValueKey, Deque<List<?>>> leaving = new HashMap<>();
    for (List<?> row : rows(-1)) {
      leaving.computeIfAbsent(without(row, ignored), unused -> new ArrayDeque<>()).add(row);
    }
    for (List<?> entering : rows(1)) {
      Deque<List<?>> alike = leaving.get(without(entering, ignored));
      if (alike != null && !alike.isEmpty()) {
        List<?> left = alike.remove();
        count(left, 1);
        count(entering, -1);
        pairs.accept(left, entering);
      }
    }
  }

  private static ValueKey without(List<?> row, List<Integer> ignored) {
    List<@Nullable Object> rest = new ArrayList<>(row);
    ignored.forEach(column -> rest.set(column, null));
    return new ValueKey(rest);
  }

  /** Those that must enter, or for -1, leave. */
  private List<List<?>> rows(int sign) {
    List<List<?>> rows = new ArrayList<>();
    counts.forEach((row, count) -> repeat(row, sign * count, rows));
    return rows;
  }

  private void count(List<?> row, int change) {
    counts.merge(
        new ValueKey(row), change, (before, more) -> before + more == 0 ? null : before + more);
  }

  private void count(Batch changes, int sign) {
    for (int row = 0; row < changes.size(); row++) {
      count(changes.rows().box(row, columns), changes.isRemoval(row) ? -sign : sign);
    }
  }

  private static void repeat(ValueKey row, int count, List<List<?>> rows) {
    rows.addAll(Collections.nCopies(Math.max(0, count), (List<?>) requireNonNull(row.value())));
  }
}
