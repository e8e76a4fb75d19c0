package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows in storage from which windows are corrected. The first column is a key and the second a
 * time, both whole numbers. The host saves the table beside its operator's snapshots.
 */
public interface WindowTable {
  /** An operator that keeps such tables. Called between batches. */
  interface User {
    /** Called before any input, and again after a restore. */
    void openTables(Opener opener);

    /** Puts all that it must not lose into its tables, which are about to be saved. */
    void flush();
  }

  /** Opens an operator's table, with the rows that were saved under that name. */
  interface Opener {
    /** Two rows are the same if they agree in the first {@code identifying} columns. */
    WindowTable open(String name, List<Field> fields, int identifying);
  }

  void add(Column[] values, int row);

  /** Removes the same row and gives its values, of which there are none if it has no such row. */
  List<@Nullable Object> take(Column[] values, int row);

  /** The rows of a key from one time up to another, in no order. */
  Rows find(long key, long from, long to);

  /** Removes all rows up to a time. */
  void dropThrough(long time);
}
