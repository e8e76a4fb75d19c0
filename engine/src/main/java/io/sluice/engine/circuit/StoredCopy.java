package io.sluice.engine.circuit;

import io.sluice.core.batch.Column;
import io.sluice.core.lookup.TableCopy;
import io.sluice.core.spi.Field;
import io.sluice.storage.table.KeySearch;
import io.sluice.storage.table.SortLayout;
import io.sluice.storage.table.SortedTable;
import io.sluice.storage.table.TableStore;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** The copy that a temporal join keeps of its table, sorted by the join's key. */
final class StoredCopy implements TableCopy {
  /** A page is read for one key. */
  private static final int PAGE_ROWS = 256;

  private final SortedTable table;
  private final KeySearch search;
  private final TableStore store;

  StoredCopy(SortedTable table, TableStore store) {
    this.table = table;
    this.search = new KeySearch(table);
    this.store = store;
  }

  static SortLayout layout(List<Field> fields, int keyColumns) {
    List<Integer> all = IntStream.range(0, fields.size()).boxed().toList();
    return new SortLayout(fields, all.subList(0, keyColumns), all, SortLayout.NO_TIME, PAGE_ROWS);
  }

  @Override
  public void add(Column[] values, int row) {
    table.add(values, row);
  }

  @Override
  public void remove(Column[] values, int row) {
    table.remove(values, row);
  }

  @Override
  public void find(Column[] key, int row, ObjIntConsumer<Column[]> found) {
    search.find(key, row, found);
  }

  @Override
  public long cacheBytes() {
    return store.bufferBytes();
  }

  long tableBytes() {
    return table.bytes();
  }

  long indexBytes() {
    return search.bytes();
  }
}
