package io.sluice.core.window;

import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** The groups of some events that enter one by one and all leave together. */
final class GroupTable {
  final KeyTable keys;
  final Aggregates aggregates;

  GroupTable(WindowAggregateSpec spec, OperatorContext context) {
    keys = KeyTable.compact(Keys.fields(spec.input(), spec.keys()));
    aggregates = new Aggregates(spec.calls(), spec.input(), context);
  }

  void reserve(int groups) {
    keys.reserve(groups);
    aggregates.reserve(groups - 1);
  }

  /** Adds a range of rows; {@code groups} is scratch space for as many. */
  void add(Column[] key, Column[] input, long[] times, int from, int to, int[] groups) {
    keys.addAll(key, from, to, groups);
    aggregates.reserve(keys.size() - 1);
    aggregates.useTimes(times);
    aggregates.addAll(groups, input, from, to);
    aggregates.useTimes(null);
  }

  void merge(GroupTable later) {
    for (int laterGroup = 0; laterGroup < later.keys.size(); laterGroup++) {
      int group = keys.add(later.keys, laterGroup);
      aggregates.reserve(group);
      aggregates.merge(group, later.aggregates, laterGroup);
    }
  }

  void give(WindowOutput output) {
    for (int group = 0; group < keys.size(); group++) {
      output.giveGroup(keys, aggregates, group);
    }
  }

  long bytes() {
    return keys.bytes() + aggregates.bytes(keys.size());
  }

  void write(int shard, StateWriter state) {
    write(keys.slotsInShard(shard), state);
  }

  void write(int[] groups, StateWriter state) {
    keys.write(groups, state, group -> aggregates.write(group, state));
  }

  void read(StateReader state) {
    keys.read(state, group -> aggregates.read(group, state));
  }

  /** If the table has the key already, the saved events count as later ones of its group. */
  void readGroup(StateReader state) {
    int unused = keys.size();
    int group = keys.add(state.readList());
    aggregates.read(unused, state);
    if (group != unused) {
      aggregates.merge(group, aggregates, unused);
      aggregates.clear(unused);
    }
  }
}
