package io.sluice.engine.table;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** What a transaction has done to one table, statement by statement. It has the writers' turn. */
final class PendingChanges {
  final StoredTable table;
  final Map<String, String> offsets = new HashMap<>();

  private final TableContents contents;
  private final List<Batch> changes = new ArrayList<>();

  /** Whether the changes were too many to record, so that only the contents have them. */
  private boolean isLarge;

  // Of the statement that runs.
  private @Nullable TableEdit edit;
  private @Nullable TableSnapshot before;
  private int recordedBefore;
  private boolean wasLarge;

  PendingChanges(StoredTable table) {
    this.table = table;
    this.contents = table.beginEdit();
  }

  /** The statement's one edit. {@code fits} says whether so many more bytes can be recorded. */
  TableEdit edit(Tables tables, LongPredicate fits) {
    if (edit == null) {
      before = contents.snapshot();
      recordedBefore = changes.size();
      wasLarge = isLarge;
      edit =
          new TableEdit(
              table.name().name(),
              table.schema(),
              contents,
              tables,
              (rows, removals) -> record(rows, removals, fits));
    }
    return edit;
  }

  /** With its changes, for the caller to close. */
  ViewRows rows() {
    return StoredTable.rowsOf(contents.snapshot());
  }

  boolean isLarge() {
    return isLarge;
  }

  boolean isEmpty() {
    return !isLarge && changes.isEmpty() && offsets.isEmpty();
  }

  void finishStatement() {
    if (edit != null) {
      edit.finish();
    }
  }

  /** Keeps what the statement has done, or undoes it. */
  void endStatement(boolean keeps) {
    if (edit != null && before != null) {
      edit.close();
      if (!keeps) {
        List<Batch> own = changes.subList(recordedBefore, changes.size());
        if (edit.hasUnrecorded() || (isLarge && edit.hasChanged())) {
          contents.restore(before);
        } else {
          contents.undo(own, before);
        }
        own.clear();
        isLarge = wasLarge;
      }
      before.close();
    }
    edit = null;
    before = null;
  }

  Optional<Batch> netChanges() {
    return NetChanges.of(changes, table.schema().fields());
  }

  void rollBack() {
    if (isLarge || !changes.isEmpty()) {
      try (ViewRows committed = table.rows()) {
        if (isLarge) {
          contents.restore(committed.table());
        } else {
          contents.undo(changes, committed.table());
        }
      } catch (SluiceException closed) {
        // Nothing is left to undo in a table that has gone.
      }
    }
    table.endEdit();
  }

  private boolean record(Rows rows, boolean removals, LongPredicate fits) {
    if (rows.size() > 0 && !isLarge) {
      Batch batch = new Batch(rows, new long[rows.size()]);
      if (removals) {
        boolean[] all = new boolean[rows.size()];
        Arrays.fill(all, true);
        batch = batch.withRemovals(all);
      }
      isLarge = !fits.test(Transaction.bytesOf(rows));
      changes.add(batch);
    }
    return !isLarge;
  }
}
