package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.Names;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.ResultTrace;
import io.sluice.storage.table.SortLayout;
import io.sluice.storage.table.SortedTable;
import io.sluice.storage.table.TablePart;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The result of a standing query by the key of its sink, which has the latest row of each key. So a
 * key is deleted only with its last row, and an edit knows which keys the sink has. Called on the
 * query's task.
 */
public final class KeyedResult {
  private static final String LATEST = "sink latest";
  private static final String HIDDEN = "sink hidden";
  private static final String EARLIER = "sink earlier ";
  private static final int PAGE_ROWS = 1024;

  /** A row's place in its key's stack, and how many rows below it have left. */
  private static final List<Field> COUNTS =
      List.of(new Field("_place", DataType.BIGINT), new Field("_left", DataType.BIGINT));

  private final List<Field> columns;
  private final List<Field> fields;
  private final List<Integer> key;
  private final boolean changing;
  private final int place;
  private final int left;
  private final SortedTable latest;

  /** The rows below the latest, by key and place. Those that have left stay until they are half. */
  private final SortedTable stacks;

  /** Those of them that are in the result, by their values. */
  private final SortedTable hidden;

  /** The latest rows of the definitions before this one, until their keys are dealt with. */
  private final Map<String, SortedTable> earlier = new TreeMap<>();

  KeyedResult(Blueprint query, CircuitTables tables, Map<String, TableSnapshot> saved) {
    this.columns = query.plan().columns();
    this.fields = Stream.concat(columns.stream(), COUNTS.stream()).toList();
    this.key = query.sinkKey();
    this.changing = query.plan().changing();
    this.place = columns.size();
    this.left = place + 1;
    List<Integer> byValues =
        ViewLayout.withTheRest(
            key,
            columns.size(),
            ResultTrace.stamps(query.plan()).stream()
                .filter(column -> !key.contains(column))
                .toList());
    List<Integer> byPlace = Stream.concat(key.stream(), Stream.of(place)).toList();
    TableSnapshot savedLatest = saved.get(LATEST);
    Map<String, TableSnapshot> fitting =
        savedLatest != null && savedLatest.layout().equals(layout(key)) ? saved : Map.of();
    this.latest = tables.open(LATEST, layout(key), fitting.get(LATEST));
    this.stacks = tables.open("sink stacks", layout(byPlace), fitting.get("sink stacks"));
    this.hidden = tables.open(HIDDEN, layout(byValues), fitting.get(HIDDEN));
    if (savedLatest != null && fitting.isEmpty() && changing) {
      adopt(savedLatest);
    }
    saved.forEach(
        (id, rows) -> {
          if (id.startsWith(EARLIER)
              && !rows.parts().isEmpty()
              && keyIn(rows.layout().fields(), query).isPresent()) {
            earlier.put(id, tables.open(id, rows.layout(), rows));
          }
        });
  }

  /**
   * Of a checkpoint's tables, copies of those with the sink's keys, for a definition that begins
   * anew.
   */
  public static Map<String, TableSnapshot> handOver(Map<String, TableSnapshot> saved) {
    Map<String, TableSnapshot> copies = new HashMap<>();
    saved.forEach(
        (id, rows) -> {
          if ((id.equals(LATEST) || id.startsWith(EARLIER)) && !rows.parts().isEmpty()) {
            copies.put(EARLIER + copies.size(), rows.copy());
          }
        });
    return copies;
  }

  /** Whether a checkpoint's tables have a key with several rows. */
  public static boolean sharesKeys(Map<String, TableSnapshot> saved) {
    TableSnapshot below = saved.get(HIDDEN);
    return below != null && !below.parts().isEmpty();
  }

  /** Where rows of an earlier definition have the key of this one, by names and types. */
  public static Optional<List<Integer>> keyIn(List<Field> fields, Blueprint query) {
    return keyIn(fields, query.sinkKey().stream().map(query.plan().columns()::get).toList());
  }

  /** Whether {@link #takeStaleKeys} is yet to be called. */
  public boolean mayHaveStaleKeys() {
    return !earlier.isEmpty();
  }

  /** For the caller to close. */
  public Map<String, TableSnapshot> earlierRows() {
    return new HashMap<>(Maps.transformValues(earlier, SortedTable::snapshot));
  }

  /** Once it has caught up, gives removals of the keys that only earlier definitions have given. */
  public void takeStaleKeys(Consumer<Batch> removals) {
    for (SortedTable table : earlier.values()) {
      try (TableSnapshot rows = table.snapshot()) {
        List<Integer> places = keyIn(rows.layout().fields(), keyFields()).orElseThrow();
        for (TablePart part : rows.parts()) {
          Batch keys = removalsOf(part.read(places));
          Column[] values = withCounts(keys.rows());
          removals.accept(keys.filter(row -> !has(values, row)));
        }
      }
      table.clear();
    }
    earlier.clear();
    if (!changing) {
      latest.clear();
    }
  }

  /** Removes all rows, and gives removals of their keys. */
  void clear(Consumer<Batch> removals) {
    try (TableSnapshot rows = latest.snapshot()) {
      rows.parts().forEach(part -> removals.accept(removalsOf(part.read(key))));
    }
    List.of(latest, stacks, hidden).forEach(SortedTable::clear);
  }

  /** Takes changes of the result, and gives the upserts and deletes that the sink needs. */
  Batch apply(Batch changes) {
    if (!changing && earlier.isEmpty()) {
      return changes;
    }
    Column[] values = withCounts(changes.rows());
    // The removals that delete no key, each with the row that the sink gets instead, if any.
    Map<Integer, List<?>> instead = new HashMap<>();
    for (int row = 0; row < changes.size(); row++) {
      List<@Nullable Object> top = latest.take(values, row);
      if (!changes.isRemoval(row)) {
        enter(values, row, changing ? top : List.of());
      } else if (!top.isEmpty() && count(top, place) > 0) {
        boolean isBelow =
            hidden.remove(values, row) || (!isSame(top, values, row) && removeOldest(top));
        instead.put(row, isBelow ? leaveBelow(top) : uncover(top));
      }
    }
    return instead.isEmpty() ? changes : replaced(changes, instead);
  }

  /** Takes over rows that have the same key and other columns. They have NULL in the new ones. */
  private void adopt(TableSnapshot saved) {
    List<Field> old = saved.layout().fields();
    if (!keyIn(old, keyFields()).equals(Optional.of(saved.layout().key()))) {
      return;
    }
    List<Optional<List<Integer>>> places =
        columns.stream().map(column -> keyIn(old, List.of(column))).toList();
    for (TablePart part : saved.parts()) {
      List<List<?>> nulls = Collections.nCopies(part.size(), Collections.singletonList(null));
      List<Column> read = new ArrayList<>();
      for (int column = 0; column < columns.size(); column++) {
        List<Field> field = List.of(columns.get(column));
        read.add(
            places.get(column).map(part::read).orElseGet(() -> Rows.of(field, nulls)).column(0));
      }
      Column[] values = withCounts(new Rows(part.size(), read));
      for (int row = 0; row < part.size(); row++) {
        latest.add(values, row);
      }
    }
  }

  /** For a row that is not among the hidden ones. */
  private boolean isSame(List<@Nullable Object> top, Column[] values, int row) {
    Column[] own = stored(top);
    hidden.add(own, 0);
    boolean same = hidden.remove(values, row);
    if (!same) {
      hidden.remove(own, 0);
    }
    return same;
  }

  /** A row that leaves with unknown values has entered before an edit, and so before all others. */
  private boolean removeOldest(List<@Nullable Object> top) {
    for (long at = 0; at < count(top, place); at++) {
      Column[] below = stored(stacks.take(stored(counted(top, at, 0)), 0));
      stacks.add(below, 0);
      if (hidden.remove(below, 0)) {
        return true;
      }
    }
    return false;
  }

  private void enter(Column[] values, int row, List<@Nullable Object> top) {
    if (!top.isEmpty()) {
      push(top);
      ((LongColumn) values[place]).values()[row] = count(top, place) + 1;
      ((LongColumn) values[left]).values()[row] = count(top, left);
    }
    latest.add(values, row);
  }

  private void push(List<@Nullable Object> row) {
    Column[] values = stored(row);
    stacks.add(values, 0);
    hidden.add(values, 0);
  }

  /** A row below the latest has left, which changes nothing in the sink. */
  private List<?> leaveBelow(List<@Nullable Object> top) {
    settle(counted(top, count(top, place), count(top, left) + 1));
    return List.of();
  }

  /** The latest row has left. Gives the one that takes its place. */
  private List<?> uncover(List<@Nullable Object> top) {
    long gone = count(top, left);
    for (long at = count(top, place) - 1; ; at--, gone--) {
      List<@Nullable Object> below = stacks.take(stored(counted(top, at, 0)), 0);
      if (hidden.remove(stored(below), 0)) {
        settle(counted(below, at, gone));
        return below.subList(0, columns.size());
      }
    }
  }

  /** Makes a row the latest. At most half of the rows below it have left then. */
  private void settle(List<@Nullable Object> top) {
    if (2 * count(top, left) <= count(top, place)) {
      latest.add(stored(top), 0);
      return;
    }
    Deque<List<@Nullable Object>> present = new ArrayDeque<>();
    for (long at = count(top, place) - 1; at >= 0; at--) {
      List<@Nullable Object> below = stacks.take(stored(counted(top, at, 0)), 0);
      if (hidden.remove(stored(below), 0)) {
        present.push(below);
      }
    }
    long at = 0;
    for (List<@Nullable Object> row : present) {
      push(counted(row, at++, 0));
    }
    latest.add(stored(counted(top, at, 0)), 0);
  }

  private boolean has(Column[] values, int row) {
    List<@Nullable Object> top = latest.take(values, row);
    if (!top.isEmpty()) {
      latest.add(stored(top), 0);
    }
    return !top.isEmpty();
  }

  private Batch replaced(Batch changes, Map<Integer, List<?>> instead) {
    List<List<?>> rows = new ArrayList<>();
    boolean[] removals = new boolean[changes.size()];
    for (int row = 0; row < changes.size(); row++) {
      List<?> other = instead.get(row);
      if (other == null) {
        removals[rows.size()] = changes.isRemoval(row);
        rows.add(changes.rows().box(row, columns));
      } else if (!other.isEmpty()) {
        rows.add(other);
      }
    }
    return new Batch(Rows.of(columns, rows), new long[rows.size()])
        .withRemovals(Arrays.copyOf(removals, rows.size()));
  }

  /** They have NULL outside the key. */
  private Batch removalsOf(Rows keys) {
    List<List<?>> rows = new ArrayList<>();
    List<Field> keyFields = keyFields();
    for (int row = 0; row < keys.size(); row++) {
      List<@Nullable Object> parts = keys.box(row, keyFields);
      List<@Nullable Object> values = new ArrayList<>(Collections.nCopies(columns.size(), null));
      for (int part = 0; part < key.size(); part++) {
        values.set(key.get(part), parts.get(part));
      }
      rows.add(values);
    }
    boolean[] removals = new boolean[rows.size()];
    Arrays.fill(removals, true);
    return new Batch(Rows.of(columns, rows), new long[rows.size()]).withRemovals(removals);
  }

  private List<Field> keyFields() {
    return key.stream().map(columns::get).toList();
  }

  private static Optional<List<Integer>> keyIn(List<Field> fields, List<Field> keyFields) {
    List<Field> folded = fields.stream().map(KeyedResult::folded).toList();
    return Optional.of(keyFields.stream().map(field -> folded.indexOf(folded(field))).toList())
        .filter(places -> !places.contains(-1));
  }

  private static Field folded(Field field) {
    return new Field(Names.fold(field.name()), field.type());
  }

  private SortLayout layout(List<Integer> order) {
    return new SortLayout(fields, key, order, SortLayout.NO_TIME, PAGE_ROWS);
  }

  private static Column[] withCounts(Rows rows) {
    int size = rows.size();
    return rows.beside(
            new Rows(
                size,
                List.of(
                    new LongColumn(new long[size], null), new LongColumn(new long[size], null))))
        .columnArray();
  }

  private Column[] stored(List<@Nullable Object> row) {
    return Rows.of(fields, List.of(row)).columnArray();
  }

  private List<@Nullable Object> counted(List<@Nullable Object> row, long at, long gone) {
    List<@Nullable Object> copy = new ArrayList<>(row);
    copy.set(place, at);
    copy.set(left, gone);
    return copy;
  }

  private static long count(List<@Nullable Object> row, int column) {
    return (Long) requireNonNull(row.get(column));
  }
}
