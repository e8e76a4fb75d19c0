package io.sluice.planner.spill;

import com.google.common.collect.Iterables;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts any number of rows, and keeps those that sort alike as they came. Rows that outgrow memory
 * go to disk as sorted runs, which are merged. With a limit it holds not many more rows than that.
 */
public final class ExternalSort extends SpillingState {
  private static final int RUNS_PER_MERGE = 32;

  private final List<Field> fields;
  private final List<SortKey> keys;
  private final long limit;
  private final List<SpillFile> runs = new ArrayList<>();

  /** For each run, how many merges its rows have been through. */
  private final List<Integer> merges = new ArrayList<>();

  private RowBuffer rows;
  private long mergeBytes;

  /** The last of {@code limit} rows that were the first at some time. */
  private Column @Nullable [] bound;

  /** The keys may name the time, as {@link RowBuffer#columnsOf} places it. */
  public ExternalSort(SpillContext run, List<Field> fields, List<SortKey> keys, long limit) {
    super(run);
    this.fields = fields;
    this.keys = keys;
    this.limit = limit;
    rows = new RowBuffer(fields);
  }

  public void add(Batch batch) {
    rows.add(limit == Long.MAX_VALUE ? batch : contenders(batch));
    if (rows.size() / 2 > limit || (bound == null && rows.size() >= limit)) {
      trim();
    }
    if (mustSpill()) {
      spill();
    }
  }

  /**
   * A row, at 0, that all the first {@code limit} rows sort before or like, if one is known.
   *
   * @param exact whether it is worth a sort to have the last of those in memory
   */
  public Column @Nullable [] bound(boolean exact) {
    if (exact && rows.size() > limit) {
      trim();
    }
    return bound;
  }

  /** Gives the first rows in order. No more may be added. */
  public void give(Consumer<Batch> output) {
    if (runs.isEmpty()) {
      sortedInMemory().forEachRemaining(output);
    } else {
      spill();
      merge(runs, output);
    }
  }

  @Override
  public long bytes() {
    return rows.bytes() + mergeBytes;
  }

  @Override
  protected void free() {
    rows = new RowBuffer(fields);
    runs.forEach(SpillFile::close);
  }

  /** Those of its rows that can be among the first. Rows that sort alike stay in order. */
  private Batch contenders(Batch batch) {
    Column[] last = bound;
    Column[] columns = RowBuffer.columnsOf(batch);
    Batch rest =
        last == null
            ? batch
            : batch.filter(row -> RowOrder.compare(keys, columns, row, last, 0) < 0);
    if (rest.size() / 2 <= limit) {
      return rest;
    }
    int[] order = RowOrder.sort(RowBuffer.columnsOf(rest), rest.size(), keys, limit, run.context());
    return rest.gather(order, (int) limit, rest.rows().gather(order, (int) limit));
  }

  private void trim() {
    RowBuffer first = new RowBuffer(fields);
    sortedInMemory().forEachRemaining(first::add);
    rows = first;
    bound = RowBuffer.columnsOf(first.gather(new int[] {first.size() - 1}, 1));
  }

  private Iterator<Batch> sortedInMemory() {
    return rows.read(
        RowOrder.sort(rows.columns(), rows.size(), keys, limit, run.context()),
        (int) Math.min(limit, rows.size()));
  }

  private void spill() {
    SpillFile file = newRun(0);
    sortedInMemory().forEachRemaining(file::add);
    file.flush();
    rows = new RowBuffer(fields);
    // Only runs of one size are merged, so that a row is written a few times however many there
    // are.
    for (int first = runs.size() - RUNS_PER_MERGE;
        first >= 0 && merges.get(first).equals(Iterables.getLast(merges));
        first = runs.size() - RUNS_PER_MERGE) {
      SpillFile merged = newRun(merges.get(first) + 1);
      List<SpillFile> parts = runs.subList(first, first + RUNS_PER_MERGE);
      merge(parts, merged::add);
      merged.flush();
      parts.forEach(SpillFile::close);
      parts.clear();
      merges.subList(first, first + RUNS_PER_MERGE).clear();
    }
  }

  private SpillFile newRun(int mergeCount) {
    SpillFile file = new SpillFile(run, fields);
    runs.add(file);
    merges.add(mergeCount);
    return file;
  }

  private void merge(List<SpillFile> parts, Consumer<Batch> output) {
    mergeBytes = parts.size() * SpillFile.blockBytes(run);
    new RunMerge(fields, keys, parts, limit).forEachRemaining(output);
    mergeBytes = 0;
  }
}
