package io.sluice.engine.table;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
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
import java.util.stream.IntStream;

/**
 * The rows of a table, with what its writer has yet to commit. Its own lock keeps the writer and
 * the compactor apart.
 */
final class TableContents implements AutoCloseable {
  /** A write of any key may read a page. */
  private static final int PAGE_ROWS = 1024;

  private static final long STOP_CHECK_MILLIS = 200;

  private final TableStore store;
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
  void change(Consumer<SortedTable> action) {
    while (!tryChange(action)) {
      YieldPoint.current().pass();
    }
    memory.makeRoom();
  }

  /** Takes changes that have been committed, or undoes them. */
  void apply(Batch changes, boolean undo) {
    Column[] values = changes.rows().columnArray();
    change(
        table -> {
          for (int step = 0; step < changes.size(); step++) {
            int row = undo ? changes.size() - 1 - step : step;
            if (changes.isRemoval(row) == undo) {
              table.add(values, row);
            } else {
              table.remove(values, row);
            }
          }
        });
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
  private synchronized boolean tryChange(Consumer<SortedTable> action) {
    requireOpen();
    if (!compactor.isCrowded()) {
      action.accept(rows);
      maintain();
      return true;
    }
    Optional<String> fault = compactor.fault();
    if (fault.isPresent()) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED, "The table's rows cannot be stored: " + fault.get());
    }
    try {
      wait(STOP_CHECK_MILLIS);
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The statement was cancelled", e);
    }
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
