package io.sluice.engine.durable;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.query.QueryRequest;
import io.sluice.engine.table.StoredTable;
import java.util.Optional;

/**
 * Where a view or standing query begins to read a view or a table: its rows, and the changes after
 * those.
 *
 * @param forget as of {@link StoredTable.Start}
 */
record ViewStart(Hold hold, ViewRows rows, Runnable forget) implements AutoCloseable {
  static ViewStart of(StoredTable.Start table) {
    return new ViewStart(table.hold(), table.rows(), table.forget());
  }

  /** Waits until the view has caught up, and gives it a journal if it has none. */
  static ViewStart of(DurableQuery view, Journals journals) {
    Optional<Journal> kept = view.changes().journal();
    Journal journal = kept.orElseGet(() -> newJournal(view.query().request(), journals));
    ViewStart start =
        view.whenCaughtUp(
            () -> {
              view.changes().keepIn(journal);
              return new ViewStart(journal.holdLast(0), view.rowsForReader(), () -> {});
            });
    try {
      if (kept.isEmpty()) {
        // The journal is of use after a crash only with a checkpoint that has a position in it.
        view.saveNow();
      }
    } catch (SluiceException e) {
      start.close();
      throw e;
    }
    return start;
  }

  @Override
  public void close() {
    forget.run();
    hold.close();
    rows.close();
  }

  private static Journal newJournal(QueryRequest view, Journals journals) {
    Journal journal =
        journals.open(String.valueOf(view.blueprint().id()), view.id(), Retention.NONE, false);
    journal.store(null);
    return journal;
  }
}
