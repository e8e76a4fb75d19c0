package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.state.ValueKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The rows that a view gave before a crash, where a replay has made them with other stamps. Each is
 * handed out once.
 */
final class EarlierStamps {
  private final List<Field> columns;

  /** By the row that the view has in their place. */
  private final Map<ValueKey, Deque<List<?>>> earlier = new HashMap<>();

  /** Takes both kinds of row out of the difference. */
  EarlierStamps(ViewLayout layout, RowDifference difference) {
    this.columns = layout.columns();
    difference.cancelExcept(
        layout.stamps(),
        (given, own) ->
            earlier.computeIfAbsent(new ValueKey(own), unused -> new ArrayDeque<>()).add(given));
  }

  /** The view's rows that have an earlier one left when the iterator comes to them. */
  Iterable<List<?>> replaced() {
    return Iterables.transform(
        Iterables.filter(earlier.entrySet(), entry -> !entry.getValue().isEmpty()),
        entry -> (List<?>) requireNonNull(entry.getKey().value()));
  }

  /** The earlier row, or with none, the row itself. */
  List<?> take(List<?> row) {
    Deque<List<?>> rows = earlier.get(new ValueKey(row));
    return rows == null || rows.isEmpty() ? row : rows.remove();
  }

  Batch inRemovals(Batch changes) {
    List<List<?>> rows = new ArrayList<>();
    for (int row = 0; row < changes.size(); row++) {
      List<?> values = changes.rows().box(row, columns);
      rows.add(changes.isRemoval(row) ? take(values) : values);
    }
    return changes.withRows(Rows.of(columns, rows));
  }
}
