package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link WindowTable} of one run of bytes for each key and time. */
public final class StoredBytes {
  private static final List<Field> FIELDS =
      List.of(
          new Field("key", DataType.BIGINT),
          new Field("time", DataType.BIGINT),
          new Field("state", DataType.BYTEA));

  private final WindowTable table;

  public StoredBytes(WindowTable.Opener opener, String name) {
    table = opener.open(name, FIELDS, 2);
  }

  /** There must be none of that key and time. */
  void put(long key, long time, StateWriter state) {
    table.add(row(key, time, Bytes.wrap(state.toBytes())), 0);
  }

  /** Removes the bytes and gives them; null if there are none. */
  public @Nullable StateReader take(long key, long time) {
    List<@Nullable Object> row = table.take(row(key, time, null), 0);
    return !row.isEmpty() && row.get(2) instanceof Bytes state
        ? new StateReader(state.toArray())
        : null;
  }

  /** For a table that holds one thing. */
  public void replace(StateWriter state) {
    var unused = take(0, 0);
    put(0, 0, state);
  }

  void dropThrough(long time) {
    table.dropThrough(time);
  }

  private static Column[] row(long key, long time, @Nullable Bytes state) {
    return new Column[] {
      new LongColumn(new long[] {key}, null),
      new LongColumn(new long[] {time}, null),
      new ObjectColumn(new Object[] {state}, state == null ? new boolean[] {true} : null)
    };
  }
}
