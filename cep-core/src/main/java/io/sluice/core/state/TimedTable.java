package io.sluice.core.state;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.function.Consumer;

/** A bag of rows in storage, each with a time. Its host saves it beside an operator's snapshots. */
public interface TimedTable {
  /** An operator that keeps rows in such tables. */
  interface User {
    /** Called once, before any input. */
    void openTables(Opener opener);
  }

  /** Opens an operator's table, with the rows that were saved under that name. */
  interface Opener {
    /** The last column is the time. */
    TimedTable open(String name, List<Field> fields);
  }

  void add(Column[] values, int row);

  /** Removes one equal row, and says whether there was any. */
  boolean remove(Column[] values, int row);

  /** No row has an earlier time. It is {@code Long.MAX_VALUE} for a table known to be empty. */
  long earliest();

  /** Removes about a batch of the rows up to a time, and gives them. There may be none. */
  Rows takeThrough(long time);

  /** Removes all rows up to a time. */
  void dropThrough(long time);

  /** Gives the rows that it has now, some at a time. The action may change the table. */
  void forEach(Consumer<Rows> action);
}
