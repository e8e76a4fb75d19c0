package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.storage.table.SortedTable;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The current result of a view. For one thread at a time. */
final class ViewContents {
  final ViewLayout layout;
  final Horizon horizon;
  private final SortedTable table;

  ViewContents(ViewLayout layout, SortedTable table) {
    this.layout = layout;
    this.horizon = layout.newHorizon();
    this.table = table;
  }

  TableSnapshot snapshot() {
    return table.snapshot();
  }

  /**
   * Takes changes, and gives those that count: rows that have expired change no more.
   *
   * @param unknown is given the rows that leave without having entered
   */
  Batch apply(Batch all, Consumer<List<@Nullable Object>> unknown) {
    Batch batch = layout.isSearched() && horizon.passed() != Long.MIN_VALUE ? unexpired(all) : all;
    Column[] values = layout.stored(batch, horizon).columnArray();
    if (!layout.stamps().isEmpty() && batch.removals() != null) {
      return applyStamped(batch, values, unknown);
    }
    for (int row = 0; row < batch.size(); row++) {
      if (!batch.isRemoval(row)) {
        table.add(values, row);
      } else if (!table.remove(values, row)) {
        unknown.accept(batch.rows().box(row, layout.columns()));
      }
    }
    return batch;
  }

  boolean hasExpiredRows() {
    return horizon.passed() != Long.MIN_VALUE && table.mayHaveThrough(horizon.passed());
  }

  /** Removes all rows that the retention has passed, for a view whose changes nobody reads. */
  void dropExpired() {
    if (hasExpiredRows()) {
      table.dropThrough(horizon.passed());
    }
  }

  /** Removes some of the rows that the retention has passed, and gives them. There may be none. */
  Batch takeExpired() {
    Batch gone = leaving(table.takeThrough(horizon.passed()));
    return gone.withArrivals(RowArrays.repeat(Batch.NO_ARRIVAL, gone.size()));
  }

  /** Gives all rows in batches, as leaving or as one update in which they enter. */
  void giveAll(boolean leave, Consumer<Batch> output) {
    try (TableSnapshot rows = table.snapshot()) {
      Iterator<ViewRows.Step> steps =
          ViewRows.inAnyOrder(
              rows, IntStream.range(0, layout.columns().size()).boxed().toList(), !leave);
      steps.forEachRemaining(
          step ->
              output.accept(
                  leave
                      ? leaving(requireNonNull(step.batch()).rows())
                      : requireNonNull(step.batch())));
    }
  }

  void clear() {
    table.clear();
    horizon.reset();
  }

  /** A search ignores stamps, so all rows that differ only in those are taken out and put back. */
  void restamp(EarlierStamps earlier) {
    for (List<?> replaced : earlier.replaced()) {
      Column[] values = stored(List.of(replaced));
      List<List<?>> rows = new ArrayList<>();
      for (List<?> row = table.take(values, 0); !row.isEmpty(); row = table.take(values, 0)) {
        rows.add(earlier.take(row.subList(0, layout.columns().size())));
      }
      Column[] restamped = stored(rows);
      for (int row = 0; row < rows.size(); row++) {
        table.add(restamped, row);
      }
    }
  }

  private Column[] stored(List<List<?>> rows) {
    Batch batch = new Batch(Rows.of(layout.columns(), rows), new long[rows.size()]);
    return layout.stored(batch, horizon).columnArray();
  }

  /** A row leaves with the stamps that it entered with. */
  private Batch applyStamped(
      Batch batch, Column[] values, Consumer<List<@Nullable Object>> unknown) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (int row = 0; row < batch.size(); row++) {
      List<@Nullable Object> given = batch.rows().box(row, layout.columns());
      List<@Nullable Object> kept = given;
      if (batch.isRemoval(row)) {
        kept = table.take(values, row);
      } else {
        table.add(values, row);
      }
      if (kept.isEmpty()) {
        unknown.accept(given);
      }
      rows.add(kept.isEmpty() ? given : kept);
    }
    return batch.withRows(Rows.of(layout.columns(), rows));
  }

  private Batch unexpired(Batch batch) {
    Column times =
        layout.corrected()
            ? new LongColumn(batch.starts(), null)
            : batch.column(layout.table().time());
    for (int row = 0; row < batch.size(); row++) {
      if (horizon.hasPassed(times, row)) {
        return batch.filter(each -> !horizon.hasPassed(times, each));
      }
    }
    return batch;
  }

  private Batch leaving(Rows rows) {
    boolean[] removals = new boolean[rows.size()];
    Arrays.fill(removals, true);
    return new Batch(
            new Rows(rows.size(), rows.columns().subList(0, layout.columns().size())),
            new long[rows.size()])
        .withRemovals(removals);
  }
}
