package io.sluice.planner.finite;

import com.google.common.primitives.Ints;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Bytes;
import io.sluice.core.state.KeyCache;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Groups in memory, numbered as they were first seen. */
final class HashGroups {
  /** Rows of one group are added together where such runs are on average this long. */
  private static final int SHORTEST_RUNS = 32;

  private static final Column[] NO_KEY = {};

  private final GroupLayout layout;
  private final KeyTable table;
  private final KeyCache cache;
  private final Aggregates[] calls;

  /** The calls that take the rows of the input themselves. */
  private final Aggregates[] direct;

  private long[] starts = new long[0];
  private int[] runEnds = new int[0];

  HashGroups(GroupLayout layout, OperatorContext context) {
    this.layout = layout;
    table = new KeyTable(layout.keyFields());
    cache = new KeyCache(table, layout.keyFields());
    calls = new Aggregates[layout.calls().size()];
    Arrays.setAll(calls, call -> layout.newAggregates(call, context));
    direct =
        IntStream.range(0, calls.length)
            .filter(call -> layout.route(call) == GroupLayout.Route.DIRECT)
            .mapToObj(call -> calls[call])
            .toArray(Aggregates[]::new);
    if (layout.keys().isEmpty()) {
      // The group of all rows is there even if they are none.
      table.add(NO_KEY, 0);
      reserve();
    }
  }

  int size() {
    return table.size();
  }

  /** The running values of one call, with room for every group. */
  Aggregates call(int call) {
    return calls[call];
  }

  void add(Batch batch) {
    add(Keys.columns(batch.rows(), layout.keys()), batch, direct, layout.timed());
  }

  /** Adds the rows that a call's stage has given. */
  void addTo(int call, Batch batch) {
    add(keyOf(batch), batch, new Aggregates[] {calls[call]}, false);
  }

  /** Adds the groups of rows that come later. */
  void merge(HashGroups later) {
    for (int other = 0; other < later.size(); other++) {
      int group = table.add(later.table, other);
      reserve();
      starts[group] = Math.max(starts[group], later.starts[other]);
      for (int call = 0; call < calls.length; call++) {
        calls[call].merge(group, later.calls[call], other);
      }
    }
  }

  /** To read by group. */
  Column[] keys() {
    return table.columns();
  }

  /** Sets the results after the keys, unless one is a row error. */
  boolean results(int group, OutputBuffer buffer, int row) {
    for (int call = 0; call < calls.length; call++) {
      if (!calls[call].results(group, table, buffer.columns(), layout.keys().size() + call, row)) {
        return false;
      }
    }
    return true;
  }

  long start(int group) {
    return starts[group];
  }

  Bytes save(int group) {
    StateWriter state = new StateWriter();
    for (Aggregates call : calls) {
      call.write(group, state);
    }
    return Bytes.wrap(state.toBytes());
  }

  /** Adds what {@link #save} gave for later rows of the group, and returns that group. */
  int restore(Column[] key, int row, long start, Bytes saved) {
    int unused = size();
    int group = table.add(key, row);
    reserve();
    starts[group] = Math.max(starts[group], start);
    StateReader state = new StateReader(saved.toArray());
    for (Aggregates call : calls) {
      call.read(unused, state);
      if (group != unused) {
        call.merge(group, call, unused);
        call.clear(unused);
      }
    }
    return group;
  }

  /** The keys of a batch that begins with them. */
  Column[] keyOf(Batch batch) {
    return batch.rows().columns().subList(0, layout.keys().size()).toArray(NO_KEY);
  }

  long bytes() {
    long bytes = table.bytes() + (long) Long.BYTES * size();
    for (Aggregates call : calls) {
      bytes += call.bytes(size());
    }
    return bytes;
  }

  private void add(Column[] key, Batch batch, Aggregates[] targets, boolean timed) {
    int size = batch.size();
    Column[] input = batch.rows().columnArray();
    if (key.length == 0 && !timed) {
      for (Aggregates call : targets) {
        call.addRun(0, input, 0, size);
      }
      return;
    }
    int[] groups = cache.add(key, size);
    reserve();
    int runs = targets.length == 0 ? 0 : findRuns(groups, size);
    for (Aggregates call : targets) {
      if (runs == 0) {
        call.addAll(groups, input, 0, size);
      }
      for (int run = 0, from = 0; run < runs; from = runEnds[run++]) {
        call.addRun(groups[from], input, from, runEnds[run]);
      }
    }
    for (int row = 0; timed && row < size; row++) {
      starts[groups[row]] = Math.max(starts[groups[row]], batch.starts()[row]);
    }
  }

  /** Sets the ends of the runs of one group and says how many they are, or 0 if they are short. */
  private int findRuns(int[] groups, int size) {
    int most = size / SHORTEST_RUNS;
    runEnds = Ints.ensureCapacity(runEnds, most, 0);
    int runs = 0;
    for (int row = 0; row < size; runEnds[runs++] = row) {
      if (runs == most) {
        return 0;
      }
      int group = groups[row];
      do {
        row++;
      } while (row < size && groups[row] == group);
    }
    return runs;
  }

  private void reserve() {
    if (size() > starts.length) {
      int known = starts.length;
      starts = Arrays.copyOf(starts, SlotPool.capacityFor(size() - 1));
      Arrays.fill(starts, known, starts.length, Long.MIN_VALUE);
      for (Aggregates call : calls) {
        call.reserve(size() - 1);
      }
    }
  }
}
