package io.sluice.storage.table;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a table arranges its rows. Segments cover ranges of the time and then the order, and each is
 * sorted by the order alone, so a time is in few segments and a key in one page of each.
 *
 * @param key the columns that a lookup names, of which segments keep a Bloom filter
 * @param order at least one column, beginning with the key's. Rows that are equal in these are the
 *     same row to {@link SortedTable#remove}.
 * @param time a column of whole numbers by which rows expire, or {@link #NO_TIME}
 * @param pageRows the most rows that a lookup decodes
 */
public record SortLayout(
    List<Field> fields, List<Integer> key, List<Integer> order, int time, int pageRows) {
  public static final int NO_TIME = -1;

  static SortLayout read(StateReader state) {
    return new SortLayout(
        state.readType().fields(),
        numbers(state),
        numbers(state),
        state.readInt(),
        state.readInt());
  }

  void write(StateWriter state) {
    state.writeType(DataType.struct(fields));
    state.writeValue(key.stream().map(Integer::longValue).toList());
    state.writeValue(order.stream().map(Integer::longValue).toList());
    state.writeInt(time);
    state.writeInt(pageRows);
  }

  List<Integer> allColumns() {
    return IntStream.range(0, fields.size()).boxed().toList();
  }

  ColumnOrder byKey() {
    return new ColumnOrder(fields, key);
  }

  ColumnOrder withinSegments() {
    return new ColumnOrder(fields, order);
  }

  ColumnOrder acrossSegments() {
    return new ColumnOrder(
        fields,
        Stream.concat(Stream.of(time), order.stream())
            .filter(column -> column != NO_TIME)
            .distinct()
            .toList());
  }

  /** For a row with no time, one that never comes. */
  static long timeAt(Column times, int row) {
    return times.isNull(row) ? Long.MAX_VALUE : ((LongColumn) times).values()[row];
  }

  private static List<Integer> numbers(StateReader state) {
    return state.readList().stream().map(number -> ((Long) number).intValue()).toList();
  }
}
