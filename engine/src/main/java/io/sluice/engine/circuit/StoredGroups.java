package io.sluice.engine.circuit;

import com.google.common.collect.Iterables;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.GroupStore;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.Keys;
import io.sluice.planner.plan.ResultTrace;
import io.sluice.storage.table.SortLayout;
import io.sluice.storage.table.SortedTable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The groups of one grouping that are not in its heap, as a table of their keys and states. */
final class StoredGroups implements GroupStore {
  /** A page is read for one group, and never scanned. */
  private static final int PAGE_ROWS = 256;

  private static final Field STATE = new Field("_state", DataType.BYTEA);

  /** A key of the grouping that the view's retention applies to. */
  record Expiry(Horizon horizon, ResultTrace.TimedGrouping grouping) {}

  private final SortedTable table;
  private final @Nullable Expiry expiry;

  StoredGroups(SortedTable table, @Nullable Expiry expiry) {
    this.table = table;
    this.expiry = expiry;
  }

  /** Groups of one time are used together, so any time among the keys keeps them together. */
  static SortLayout layout(GroupAggregateSpec spec, @Nullable Expiry expiry) {
    List<Field> keys = Keys.fields(spec.input(), spec.keys());
    int time =
        expiry != null
            ? expiry.grouping.key()
            : Iterables.indexOf(keys, key -> key.type().kind() == TypeKind.DATETIME);
    List<Integer> order =
        IntStream.range(0, keys.size())
            .boxed()
            .sorted(Comparator.comparing(key -> key == time))
            .toList();
    return new SortLayout(
        Stream.concat(keys.stream(), Stream.of(STATE)).toList(),
        order,
        order,
        time < 0 ? SortLayout.NO_TIME : time,
        PAGE_ROWS);
  }

  /** Drops the groups that the horizon has passed, and says whether its groups expire at all. */
  boolean expire() {
    if (expiry != null) {
      table.dropThrough(expiry.horizon.passed());
    }
    return expiry != null;
  }

  @Override
  public boolean isEmpty() {
    return table.isEmpty();
  }

  @Override
  public @Nullable Group take(Column[] key, int row) {
    List<@Nullable Object> taken = table.take(key, row);
    return !taken.isEmpty() && taken.get(key.length) instanceof Bytes state
        ? new Group(taken.subList(0, key.length), state)
        : null;
  }

  @Override
  public void put(Column[] key, int row, byte[] state) {
    Column[] values = new Column[key.length + 1];
    Arrays.setAll(
        values,
        column ->
            column < key.length
                ? key[column].slice(row, row + 1)
                : new ObjectColumn(new Object[] {Bytes.wrap(state)}, null));
    table.add(values, 0);
  }

  @Override
  public boolean hasExpired(Column[] key, int row) {
    return expiry != null && expiry.horizon.hasPassed(key[expiry.grouping.key()], row);
  }

  /** So time passes also while HAVING lets no row through. */
  @Override
  public void noteUse(Column[] key, int row) {
    if (expiry != null && expiry.grouping.exact()) {
      expiry.horizon.see(key[expiry.grouping.key()], row);
    }
  }
}
