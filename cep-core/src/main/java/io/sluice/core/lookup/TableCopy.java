package io.sluice.core.lookup;

import io.sluice.core.batch.Column;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * The rows that a temporal join keeps of its table, in storage. Its host saves them beside the
 * operator's snapshots.
 */
public interface TableCopy {
  /** An operator that keeps such a copy. */
  interface User {
    /** Called before any input, and again after a restore. */
    void openCopy(Opener opener);

    /** The heap that the rows hold which it has read from the copy. It is not in its state. */
    long cacheBytes();
  }

  /** Opens an operator's copy, with the rows that were saved. */
  interface Opener {
    /** Rows are found by their first {@code keyColumns} columns, which may be none. */
    TableCopy open(List<Field> fields, int keyColumns);
  }

  void add(Column[] values, int row);

  /** Removes one equal row, if it has any. */
  void remove(Column[] values, int row);

  /** Gives each row that has the key, in no order. It may read the disk. */
  void find(Column[] key, int row, ObjIntConsumer<Column[]> found);

  /** How much heap the rows that were found lately may take. */
  long cacheBytes();
}
