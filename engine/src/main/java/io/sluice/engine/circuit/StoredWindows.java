package io.sluice.engine.circuit;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.Field;
import io.sluice.core.window.WindowTable;
import io.sluice.storage.table.SortLayout;
import io.sluice.storage.table.SortedTable;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table from which windows are corrected, sorted by key and time. */
final class StoredWindows implements WindowTable {
  private static final int KEY = 0;
  private static final int TIME = 1;

  /** A page is read for one key. */
  private static final int PAGE_ROWS = 1024;

  /** Such a row holds many groups. */
  private static final int PAGE_ROWS_OF_STATES = 16;

  private final SortedTable table;
  private final List<Field> fields;

  StoredWindows(SortedTable table, List<Field> fields) {
    this.table = table;
    this.fields = fields;
  }

  static SortLayout layout(List<Field> fields, int identifying) {
    return new SortLayout(
        fields,
        List.of(KEY),
        IntStream.range(0, identifying).boxed().toList(),
        TIME,
        identifying < fields.size() ? PAGE_ROWS_OF_STATES : PAGE_ROWS);
  }

  @Override
  public void add(Column[] values, int row) {
    table.add(values, row);
  }

  @Override
  public List<@Nullable Object> take(Column[] values, int row) {
    return table.take(values, row);
  }

  @Override
  public Rows find(long key, long from, long to) {
    ScanFilter filter =
        new ScanFilter(
            List.of(ColumnTest.among(KEY, List.of(key)), ColumnTest.between(TIME, from, to - 1)));
    List<Rows> found = new ArrayList<>();
    try (TableSnapshot rows = table.snapshot()) {
      rows.split(IntStream.range(0, fields.size()).boxed().toList())
          .read(filter, false)
          .forEachRemaining(
              batch -> {
                long[] keys = ((LongColumn) batch.column(KEY)).values();
                long[] times = ((LongColumn) batch.column(TIME)).values();
                found.add(
                    batch
                        .filter(row -> keys[row] == key && times[row] >= from && times[row] < to)
                        .rows());
              });
    }
    return found.isEmpty() ? Rows.of(fields, List.of()) : Rows.concat(fields, found);
  }

  @Override
  public void dropThrough(long time) {
    table.dropThrough(time);
  }
}
