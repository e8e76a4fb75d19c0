package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.GroupCache;
import io.sluice.core.lookup.TableCopy;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.Field;
import io.sluice.core.state.TimedTable;
import io.sluice.core.window.WindowTable;
import io.sluice.planner.plan.Pipeline;
import io.sluice.storage.table.Compactor;
import io.sluice.storage.table.SortLayout;
import io.sluice.storage.table.SortedTable;
import io.sluice.storage.table.TableSnapshot;
import io.sluice.storage.table.TableStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one view or standing query, by their ids: its rows, its copies of other views, and
 * its evicted groups. Called on the query's task, except where it says.
 */
public final class CircuitTables {
  /** The id of a view's own rows. */
  public static final String ROWS = "rows";

  /** The groups in the heap may take as much as so many of a table's buffers. */
  private static final int BUFFERS_FOR_GROUPS = 4;

  private static final int TIMED_PAGE_ROWS = 1024;

  private record Table(SortedTable rows, Compactor compactor) {}

  private record Grouping(
      GroupCache cache, StoredGroups stored, Operator operator, Compactor compactor) {}

  private record Copy(StoredCopy stored, TableCopy.User join) {}

  private final TableStore store;
  private final String owner;
  private final Runnable wake;
  private final Map<String, Table> tables = new LinkedHashMap<>();
  private final List<Grouping> groupings = new ArrayList<>();
  private final List<WindowTable.User> windows = new ArrayList<>();
  private final List<Copy> copies = new ArrayList<>();
  private volatile boolean crowded;
  private volatile @Nullable String fault;

  /** From any thread, {@code wake} asks for a call of {@link #maintain}. */
  public CircuitTables(TableStore store, String owner, Runnable wake) {
    this.store = store;
    this.owner = owner;
    this.wake = wake;
  }

  /** The folder of the segments of a view or a standing query. */
  public static String folder(String name, long id) {
    return name + "-" + id;
  }

  /** The id of the copy that a query keeps of the view at one of its inputs. */
  public static String ofInput(int input) {
    return "input " + input;
  }

  /** Whether a table belongs to one of the states with these ids. */
  static boolean isOfAny(String table, Set<String> states) {
    return states.stream().anyMatch(id -> table.equals(id) || table.startsWith(id + " "));
  }

  /** Takes over the work that other threads have done, and hands them more. */
  public void maintain() {
    boolean full = false;
    String reason = null;
    for (Table table : tables.values()) {
      table.compactor.maintain();
      if (table.compactor.isCrowded()) {
        full = true;
        reason = table.compactor.fault().orElse(reason);
      }
    }
    crowded = full;
    fault = reason;
  }

  /** Whether the query should take no more until it is woken. Safe on any thread. */
  public boolean isCrowded() {
    return crowded;
  }

  /** Why it is crowded, if that is because the disk fails. Safe on any thread. */
  public Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  void close() {
    tables.values().forEach(table -> table.compactor.close());
    tables.clear();
    groupings.clear();
    windows.clear();
    copies.clear();
  }

  /** Opens a table in place of any of that id, with the saved rows if there are some. */
  SortedTable open(String id, SortLayout layout, @Nullable TableSnapshot saved) {
    if (saved != null && layout.time() != saved.layout().time()) {
      throw new IllegalStateException("the table of its " + id + " had another time");
    }
    SortedTable rows =
        saved == null ? new SortedTable(layout, store) : SortedTable.restore(saved, store);
    Table old = tables.put(id, new Table(rows, new Compactor(rows, store, owner, wake)));
    if (old != null) {
      old.compactor.close();
    }
    return rows;
  }

  /** Gives each grouping and temporal filter of a new pipeline its tables. */
  void storeGroups(
      Pipeline pipeline, @Nullable ViewContents view, Map<String, TableSnapshot> saved) {
    groupings.clear();
    pipeline
        .states()
        .forEach(
            (id, state) -> {
              if (state instanceof TimedTable.User user) {
                user.openTables(
                    (name, fields) ->
                        open(id + " " + name, byTime(fields), saved.get(id + " " + name)));
              } else if (state instanceof GroupCache cache && cache.spec().canEvict()) {
                StoredGroups.Expiry expiry = view == null ? null : expiry(view, cache.spec());
                StoredGroups stored =
                    new StoredGroups(
                        open(id, StoredGroups.layout(cache.spec(), expiry), saved.get(id)), expiry);
                cache.evictTo(stored);
                groupings.add(
                    new Grouping(
                        cache, stored, (Operator) state, requireNonNull(tables.get(id)).compactor));
              }
            });
  }

  /** Gives each window of a new pipeline the tables from which it is corrected. */
  void storeWindows(Pipeline pipeline, Map<String, TableSnapshot> saved) {
    windows.clear();
    pipeline
        .states()
        .forEach(
            (id, state) -> {
              if (state instanceof WindowTable.User user) {
                user.openTables(
                    (name, fields, identifying) ->
                        new StoredWindows(
                            open(
                                id + " " + name,
                                StoredWindows.layout(fields, identifying),
                                saved.get(id + " " + name)),
                            fields));
                windows.add(user);
              }
            });
  }

  /** Gives each temporal join of a new pipeline the copy of its table. */
  void storeCopies(Pipeline pipeline, Map<String, TableSnapshot> saved) {
    copies.clear();
    pipeline
        .states()
        .forEach(
            (id, state) -> {
              if (state instanceof TableCopy.User join) {
                join.openCopy(
                    (fields, keyColumns) -> {
                      StoredCopy stored =
                          new StoredCopy(
                              open(id, StoredCopy.layout(fields, keyColumns), saved.get(id)),
                              store);
                      copies.add(new Copy(stored, join));
                      return stored;
                    });
              }
            });
  }

  /** The part of its heap that the copies of tables hold, which those tables can give again. */
  public long copiedBytes() {
    long bytes = cachedBytes();
    for (Copy copy : copies) {
      bytes += copy.stored.tableBytes();
    }
    return bytes;
  }

  /** Called when the view's horizon has moved. */
  void expireGroups() {
    for (Grouping grouping : groupings) {
      if (grouping.stored.expire()) {
        grouping.cache.expire();
      }
    }
  }

  void shrinkGroups() {
    for (Grouping grouping : groupings) {
      if (grouping.operator.stateBytes() > Compactor.SMALL_BYTES) {
        grouping.compactor.countAsLarge();
      }
      grouping.cache.shrinkTo(BUFFERS_FOR_GROUPS * store.bufferBytes() / groupings.size());
    }
  }

  /** Moves what has not changed since the last checkpoint out of the way of later ones. */
  Map<String, TableSnapshot> checkpoint() {
    groupings.forEach(grouping -> grouping.cache.evictIdle(Compactor.SMALL_BYTES));
    windows.forEach(WindowTable.User::flush);
    Map<String, TableSnapshot> snapshots = new LinkedHashMap<>();
    tables.forEach(
        (id, table) -> {
          table.compactor.noteCheckpoint();
          snapshots.put(id, table.rows.snapshot());
        });
    return snapshots;
  }

  long bytes() {
    long bytes = cachedBytes();
    for (Table table : tables.values()) {
      bytes += table.rows.bytes();
    }
    return bytes;
  }

  private long cachedBytes() {
    long bytes = 0;
    for (Copy copy : copies) {
      bytes += copy.stored.indexBytes() + copy.join.cacheBytes();
    }
    return bytes;
  }

  /** Rows leave by their time, and are looked for by all their values. */
  private static SortLayout byTime(List<Field> fields) {
    int time = fields.size() - 1;
    List<Integer> order =
        IntStream.concat(IntStream.of(time), IntStream.range(0, time)).boxed().toList();
    return new SortLayout(fields, List.of(time), order, time, TIMED_PAGE_ROWS);
  }

  /** Equal groupings in the branches of a UNION may differ in what becomes of their keys. */
  @SuppressWarnings("ReferenceEquality")
  private static StoredGroups.@Nullable Expiry expiry(ViewContents view, GroupAggregateSpec spec) {
    return view.layout.groupings().stream()
        .filter(grouping -> grouping.spec() == spec)
        .map(grouping -> new StoredGroups.Expiry(view.horizon, grouping))
        .findAny()
        .orElse(null);
  }
}
