package io.sluice.engine.log;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.spi.DataType;
import io.sluice.engine.journal.Arrival;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.planner.runtime.KeyTest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds, with one look-up for each event, which of a log's cursors can have a use for it. It holds
 * those whose filter wants certain keys in a column. Used by the log's writer alone.
 */
final class KeyIndex {
  /** A look-up costs about as much as this many filters. */
  private static final int FEWEST_MEMBERS = 4;

  private static final int[] NO_ROWS = {};

  /** The rows of one batch for one cursor, in ascending order. */
  private static final class Picks {
    private final int member;
    private int[] rows = NO_ROWS;
    private int count;

    Picks(int member) {
      this.member = member;
    }

    void add(int row) {
      if (count == rows.length) {
        rows = Arrays.copyOf(rows, Math.max(4, 2 * count));
      }
      rows[count++] = row;
    }

    /** It is empty afterwards. */
    int[] take() {
      int[] taken = count == rows.length ? rows : Arrays.copyOf(rows, count);
      rows = NO_ROWS;
      count = 0;
      return taken;
    }
  }

  /** A column, and the class of the keys that are looked for in it. */
  private record KeyColumn(ScanColumn column, Class<?> keyClass) {
    static KeyColumn of(Pipeline.Input input, KeyTest test) {
      return new KeyColumn(
          input.scan().columns().get(test.column()), test.keys().iterator().next().getClass());
    }
  }

  private static final class Table {
    private final Map<Object, List<Picks>> byKey = new HashMap<>();
    private final List<Picks> members = new ArrayList<>();

    void add(int member, Set<Object> keys) {
      Picks picks = new Picks(member);
      members.add(picks);
      keys.forEach(key -> byKey.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(picks));
    }

    void pick(Column column, int size, Class<?> keyClass) {
      for (int row = 0; row < size; row++) {
        Object value = column.box(row, DataType.ANY);
        if (value == null) {
          continue;
        }
        // Only the filter knows whether a schemaless value of another type is equal, or an error.
        List<Picks> takers = value.getClass() == keyClass ? byKey.get(value) : members;
        for (int index = 0; takers != null && index < takers.size(); index++) {
          takers.get(index).add(row);
        }
      }
    }
  }

  private final List<LogCursor> cursors;
  private final Map<KeyColumn, Table> tables = new HashMap<>();

  KeyIndex(List<LogCursor> cursors) {
    this.cursors = cursors;
    List<Pipeline.Input> inputs = cursors.stream().map(cursor -> cursor.scan().input()).toList();
    SetMultimap<KeyColumn, Object> wanted = HashMultimap.create();
    for (Pipeline.Input input : inputs) {
      input.keyTests().forEach(test -> wanted.putAll(KeyColumn.of(input, test), test.keys()));
    }
    for (int index = 0; index < inputs.size(); index++) {
      int member = index;
      Pipeline.Input input = inputs.get(member);
      // The test that tells the most keys apart is likely to let the least through.
      input.keyTests().stream()
          .max(Comparator.comparingInt(test -> wanted.get(KeyColumn.of(input, test)).size()))
          .ifPresent(
              test ->
                  tables
                      .computeIfAbsent(KeyColumn.of(input, test), unused -> new Table())
                      .add(member, test.keys()));
    }
    tables.values().removeIf(table -> table.members.size() < FEWEST_MEMBERS);
  }

  @SuppressWarnings("ReferenceEquality") // A log replaces its list at each change.
  boolean isOf(List<LogCursor> current) {
    return cursors == current;
  }

  /** For each cursor, the rows that it must see; null for all. */
  int[][] pick(Arrival arrival) {
    int[][] picked = new int[cursors.size()][];
    Batch batch = arrival.batch();
    if (batch != null) {
      tables.forEach(
          (key, table) -> {
            table.pick(batch.column(arrival.indexOf(key.column)), batch.size(), key.keyClass);
            for (Picks picks : table.members) {
              picked[picks.member] = withLost(picks.take(), arrival);
            }
          });
    }
    return picked;
  }

  /** A query reports the events that it loses, whatever its filter would make of them. */
  private static int[] withLost(int[] picks, Arrival arrival) {
    if (arrival.faults().isEmpty()) {
      return picks;
    }
    BitSet rows = new BitSet();
    Arrays.stream(picks).forEach(rows::set);

    arrival.faults().forEach(fault -> rows.set(fault.row()));
    return rows.stream().toArray();
  }
}
