package io.sluice.planner.spill;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyCache;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gives slots to the keys of as many rows as memory has room for. Once it is full it takes no new
 * key, so that all rows of a key either have a slot or must go to disk.
 */
public final class BoundedKeys extends SpillingState {
  private final List<Field> fields;
  private final List<Integer> columns;
  private final int bytesPerKey;
  private KeyTable table;
  private KeyCache cache;
  private boolean full;

  /** The key is a batch's first columns. Its user holds {@code bytesPerKey} more for each. */
  public BoundedKeys(SpillContext run, List<Field> fields, int bytesPerKey) {
    super(run);
    this.fields = fields;
    this.bytesPerKey = bytesPerKey;
    columns = IntStream.range(0, fields.size()).boxed().toList();
    table = new KeyTable(fields);
    cache = new KeyCache(table, fields);
  }

  /** As {@link KeyCache#add}, or once it is full as {@link #find}. */
  public int[] add(Batch batch) {
    full = full || (table.size() > 0 && mustSpill());
    return full ? find(batch) : cache.add(Keys.columns(batch.rows(), columns), batch.size());
  }

  public int[] find(Batch batch) {
    return cache.find(Keys.columns(batch.rows(), columns), batch.size());
  }

  public boolean isFull() {
    return full;
  }

  public int size() {
    return table.size();
  }

  /** For the rows that get no slot, which have the given fields. */
  public HashPartitions newPartitions(List<Field> rowFields, int level) {
    return new HashPartitions(run, rowFields, columns, level);
  }

  @Override
  public long bytes() {
    return table.bytes() + (long) bytesPerKey * table.size();
  }

  @Override
  protected void free() {
    table = new KeyTable(fields);
    cache = new KeyCache(table, fields);
  }
}
