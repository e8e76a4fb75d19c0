package io.sluice.engine.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.ValueKey;
import io.sluice.core.work.Computation;
import io.sluice.core.work.YieldPoint;
import io.sluice.engine.memory.MemoryBudget;
import io.sluice.engine.query.Queries;
import io.sluice.storage.table.Compactor;
import io.sluice.storage.table.SortLayout;
import io.sluice.storage.table.SortedTable;
import io.sluice.storage.table.TablePart;
import io.sluice.storage.table.TableSnapshot;
import io.sluice.storage.table.TableStore;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table, with what its writer has yet to commit. Its own lock keeps the writer and
 * the compactor apart.
 */
final class TableContents implements AutoCloseable {
  /** A write of any key may read a page. */
  private static final int PAGE_ROWS = 1024;

  private static final long STOP_CHECK_MILLIS = 200;

  /** For more changes it is quicker to copy the rows of a snapshot that are in the heap. */
  private static final long MOST_ROWS_UNDONE = 4L * Batch.PREFERRED_SIZE;

  private final TableStore store;
  private final List<Field> fields;
  private final ZeroSigns zeros;
  private final String folder;
  private final Runnable wake;
  private final MemoryBudget.Holding memory;
  private SortedTable rows;
  private Compactor compactor;
  private volatile long bytes;
  private boolean closed;

  /** The folder is that of its segments. */
  TableContents(TableSnapshot first, String folder, Queries queries) {
    this.store = queries.tables();
    this.wake = () -> queries.workers().block(this::maintain);
    this.folder = folder;
    this.fields = first.layout().fields(); // A key tells any two rows apart.
    this.zeros = new ZeroSigns(first.layout().order().size() < fields.size() ? List.of() : fields);
    this.memory = queries.memory().newAccount().hold(MemoryBudget.Rank.TABLE, never -> {});
    this.rows = SortedTable.restore(first, store);
    this.compactor = new Compactor(rows, store, folder, wake);
  }

  /** With no key, a row is told from others by all its values. */
  static TableSnapshot empty(List<Field> fields, List<Integer> key) {
    SortLayout layout =
        new SortLayout(
            fields,
            key.isEmpty() ? List.of(0) : key,
            key.isEmpty() ? IntStream.range(0, fields.size()).boxed().toList() : key,
            SortLayout.NO_TIME,
            PAGE_ROWS);
    return SortedTable.snapshotOf(layout, Rows.of(fields, List.of()));
  }

  /** Gives the rows of a snapshot in batches. */
  static void read(TableSnapshot snapshot, Consumer<Rows> batches) {
    List<Integer> all = IntStream.range(0, snapshot.layout().fields().size()).boxed().toList();
    for (TablePart part : snapshot.parts()) {
      Rows rows = part.read(all);
      for (int from = 0; from < rows.size(); from += Batch.PREFERRED_SIZE) {
        batches.accept(rows.slice(from, Math.min(rows.size(), from + Batch.PREFERRED_SIZE)));
      }
    }
  }

  /** Changes the rows, once the disk has taken enough of the earlier ones. */
  <T> T change(Function<SortedTable, T> action) {
    Optional<T> result = tryChange(action);
    while (result.isEmpty()) {
      YieldPoint.current().pass();
      result = tryChange(action);
    }
    memory.makeRoom();
    return result.get();
  }

  /** Removes rows up to the first that is missing, and says how many those were. */
  int remove(Rows some) {
    return change(table -> remove(table, some.columnArray(), 0, some.size()));
  }

  /** Takes a net change that has been committed, or undoes it. */
  void apply(Batch changes, boolean undo) {
    var unused = change(table -> apply(table, changes, undo));
  }

  /**
   * Goes back to an earlier snapshot, since which it has had just these changes. It does not wait
   * for the compactor.
   */
  synchronized void undo(List<Batch> changes, TableSnapshot earlier) {
    boolean isUndone = false;
    try {
      isUndone =
          !closed
              && changes.stream().mapToLong(Batch::size).sum() <= MOST_ROWS_UNDONE
              && Lists.reverse(changes).stream().allMatch(batch -> apply(rows, batch, true));
    } catch (SluiceException | Computation.Stopped unread) {
      // The snapshot needs no disk.
    }
    if (isUndone) {
      maintain();
    } else {
      restore(earlier);
    }
  }

  synchronized TableSnapshot snapshot() {
    requireOpen();
    return rows.snapshot();
  }

  /** Goes back to an earlier snapshot. */
  synchronized void restore(TableSnapshot earlier) {
    if (!closed) {
      compactor.close();
      rows = SortedTable.restore(earlier, store);
      compactor = new Compactor(rows, store, folder, wake);
      maintain();
    }
  }

  synchronized void noteCheckpoint() {
    if (!closed) {
      compactor.noteCheckpoint();
    }
  }

  /** The heap that it holds. */
  long bytes() {
    return bytes;
  }

  @Override
  public synchronized void close() {
    closed = true;
    compactor.close();
    memory.close();
    bytes = 0;
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  private synchronized <T> Optional<T> tryChange(Function<SortedTable, T> action) {
    requireOpen();
    if (!compactor.isCrowded()) {
      T result = action.apply(rows);
      maintain();
      return Optional.of(result);
    }
    Optional<String> fault = compactor.fault();
    if (fault.isPresent()) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED, "The table's rows cannot be stored: " + fault.get());
    }
    try {
      wait(STOP_CHECK_MILLIS);
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The statement was cancelled", e);
    }
  }

  /** The removals among the changes are their first. False if a row to be removed was missing. */
  private boolean apply(SortedTable table, Batch changes, boolean undo) {
    Column[] values = changes.rows().columnArray();
    int removals = 0;
    while (removals < changes.size() && changes.isRemoval(removals)) {
      removals++;
    }
    int end = undo ? changes.size() : removals;
    boolean hadAll = remove(table, values, undo ? removals : 0, end) == end;
    for (int row = undo ? 0 : removals; row < (undo ? removals : changes.size()); row++) {
      table.add(values, row);
    }
    return hadAll;
  }

  /**
   * Gives the first row that is missing, or the end. Storage takes 0.0 and -0.0 as equal, so a row
   * with a zero is looked for among all that are equal, and the others are put back.
   */
  private int remove(SortedTable table, Column[] values, int from, int to) {
    Multiset<ValueKey> others = LinkedHashMultiset.create();
    int row = from;
    while (row < to
        && (zeros.of(values, row).isEmpty()
            ? table.remove(values, row)
            : removeSame(table, values, row, others))) {
      row++;
    }
    for (ValueKey other : others) {
      List<?> signed = (List<?>) requireNonNull(other.value());
      table.add(Rows.of(fields, List.of((List<?>) requireNonNull(signed.get(0)))).columnArray(), 0);
    }
    return row;
  }

  private boolean removeSame(
      SortedTable table, Column[] values, int row, Multiset<ValueKey> others) {
    ValueKey wanted = withSigns(new Rows(row + 1, List.of(values)).box(row, fields));
    while (!others.remove(wanted)) {
      List<@Nullable Object> taken = table.take(values, row);
      if (taken.isEmpty()) {
        return false;
      }
      others.add(withSigns(taken));
    }
    return true;
  }

  private static ValueKey withSigns(List<@Nullable Object> row) {
    return new ValueKey(List.of(row, ZeroSigns.of(row)));
  }

  private synchronized void maintain() {
    if (!closed) {
      compactor.maintain();
      bytes = rows.bytes();
      memory.resize(bytes);
      notifyAll();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new SluiceException(
          ErrorCode.STREAM_DROPPED, "The table was dropped, or the engine is stopping");
    }
  }
}
