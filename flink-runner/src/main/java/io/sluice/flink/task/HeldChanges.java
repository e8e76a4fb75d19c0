package io.sluice.flink.task;

import io.sluice.connectors.spi.Change;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The last change of each key, by the checkpoint that covers it. A replay may pass through other
 * rows than the first attempt did, and would leave those behind; so a sink with a key gets only
 * what a complete checkpoint stands for.
 */
final class HeldChanges {
  private static final long BYTES_PER_CHANGE = 160;

  /** Stands for the checkpoint that was restored. */
  private static final long RESTORED = 0;

  private record Held(int shard, Change change) {
    long bytes() {
      return BYTES_PER_CHANGE + ValueSizes.estimate(change.values());
    }
  }

  private final List<Integer> keyColumns;
  private final NavigableMap<Long, List<Held>> sealed = new TreeMap<>();
  private Map<List<@Nullable Object>, Held> open = new LinkedHashMap<>();
  private long bytes;

  HeldChanges(List<Integer> keyColumns) {
    this.keyColumns = keyColumns;
  }

  void add(int shard, Change change) {
    List<@Nullable Object> key =
        keyColumns.stream().<@Nullable Object>map(change.values()::get).toList();
    Held held = new Held(shard, change);
    Held replaced = open.put(key, held);
    bytes += held.bytes() - (replaced == null ? 0 : replaced.bytes());
  }

  void seal(long checkpoint) {
    sealed.put(checkpoint, List.copyOf(open.values()));
    open = new LinkedHashMap<>();
  }

  /** Takes out, in order, those that a complete checkpoint covers. */
  List<Change> release(long checkpoint) {
    Map<Long, List<Held>> covered = sealed.headMap(checkpoint, true);
    List<Held> released = covered.values().stream().flatMap(List::stream).toList();
    covered.clear();
    bytes -= released.stream().mapToLong(Held::bytes).sum();
    return released.stream().map(Held::change).toList();
  }

  long size() {
    return open.size() + sealed.values().stream().mapToLong(List::size).sum();
  }

  long bytes() {
    return bytes;
  }

  /** Of those that are sealed. */
  Map<Integer, List<Change>> byShard() {
    return sealed.values().stream()
        .flatMap(List::stream)
        .collect(
            Collectors.groupingBy(
                Held::shard, Collectors.mapping(Held::change, Collectors.toList())));
  }

  static byte[] encode(List<Change> changes) {
    StateWriter state = new StateWriter();
    state.writeInt(changes.size());
    for (Change change : changes) {
      state.writeValue(change.values());
      state.writeBoolean(change.removal());
    }
    return state.toBytes();
  }

  void restore(int shard, byte[] saved) {
    StateReader state = new StateReader(saved);
    for (int left = state.readInt(); left > 0; left--) {
      Held held =
          new Held(shard, new Change(new ArrayList<>(state.readList()), state.readBoolean()));
      sealed.computeIfAbsent(RESTORED, unused -> new ArrayList<>()).add(held);
      bytes += held.bytes();
    }
  }
}
