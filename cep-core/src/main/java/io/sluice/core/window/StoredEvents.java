package io.sluice.core.window;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** A {@link WindowTable} of events, which are found by their times and the hash of their key. */
public final class StoredEvents {
  private final WindowTable table;
  private final List<Field> fields;
  private final List<Integer> key;

  public StoredEvents(
      WindowTable.Opener opener, String name, List<Field> fields, List<Integer> key) {
    this.fields = fields;
    this.key = key;
    List<Field> all =
        new ArrayList<>(
            List.of(new Field("_key", DataType.BIGINT), new Field("_time", DataType.BIGINT)));
    fields.forEach(field -> all.add(new Field("_" + all.size(), field.type())));
    table = opener.open(name, all, all.size());
  }

  /** The events as rows of the table. */
  Column[] rowsOf(Batch events) {
    Column[] keys = Keys.columns(events.rows(), key);
    long[] hashes = new long[events.size()];
    Arrays.setAll(hashes, row -> Keys.hash(keys, row));
    return new Rows(
            events.size(),
            List.of(new LongColumn(hashes, null), new LongColumn(events.starts(), null)))
        .beside(events.rows())
        .columnArray();
  }

  static long hash(Column[] rows, int row) {
    return ((LongColumn) rows[0]).values()[row];
  }

  /** Lets one of {@link #rowsOf} enter or leave; false if it was not there to leave. */
  boolean change(Column[] rows, int row, boolean removal) {
    if (removal) {
      return !table.take(rows, row).isEmpty();
    }
    table.add(rows, row);
    return true;
  }

  public void changeAll(Batch events, boolean removal) {
    Column[] rows = rowsOf(events);
    for (int row = 0; row < events.size(); row++) {
      change(rows, row, removal);
    }
  }

  /** Lets each event enter or leave, as it says. */
  public void changeAll(Batch events) {
    Column[] rows = rowsOf(events);
    for (int row = 0; row < events.size(); row++) {
      change(rows, row, events.isRemoval(row));
    }
  }

  /** A receiver that keeps the table up to date with what it passes on. */
  static Receiver recording(Supplier<StoredEvents> table, Receiver output) {
    return SingleInputOperator.mapping(
        output,
        batch -> {
          table.get().changeAll(batch);
          return batch;
        });
  }

  /** The events with a hash, from one time up to another. There may be none. */
  public Batch find(long hash, long from, long to) {
    Rows rows = table.find(hash, from, to);
    return new Batch(
        new Rows(rows.size(), rows.columns().subList(2, 2 + fields.size())),
        ((LongColumn) rows.column(1)).values());
  }

  public void dropThrough(long time) {
    table.dropThrough(time);
  }
}
