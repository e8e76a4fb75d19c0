package io.sluice.storage;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Storage in the heap, for an engine with no data directory. Guarded by itself. */
public final class MemoryStorage implements Storage, CheckpointStore {
  private final Map<String, KeyedRows> tables = new HashMap<>();
  private final Map<String, MemoryLog<?>> logs = new HashMap<>();
  private final Map<Long, NavigableMap<Long, List<byte[]>>> checkpoints = new HashMap<>();

  @Override
  public boolean isDurable() {
    return false;
  }

  @Override
  public synchronized KeyedRows rows(String table, List<String> columns) {
    return tables.computeIfAbsent(table, unused -> new MemoryRows());
  }

  @Override
  public CheckpointStore checkpoints() {
    return this;
  }

  @Override
  @SuppressWarnings("unchecked") // One name has one kind of record.
  public synchronized <E extends LogRecord> Log<E> log(String name, RecordCodec<E> codec) {
    return (Log<E>) logs.computeIfAbsent(name, unused -> new MemoryLog<E>());
  }

  @Override
  public synchronized List<String> logNames() {
    return logs.entrySet().stream()
        .filter(log -> log.getValue().head().isPresent())
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  public synchronized void deleteLog(String name) {
    logs.remove(name);
  }

  @Override
  public synchronized long lastNumber() {
    return logs.values().stream()
        .mapToLong(log -> Math.max(log.trimmed(), log.floor(Long.MAX_VALUE)))
        .max()
        .orElse(0);
  }

  /** No crash leaves a part of them behind. */
  @Override
  public void atomically(Runnable writes) {
    writes.run();
  }

  @Override
  public synchronized List<Long> generations(long owner) {
    return List.copyOf(of(owner).descendingKeySet());
  }

  @Override
  public synchronized Optional<List<byte[]>> load(long owner, long generation) {
    return Optional.ofNullable(of(owner).get(generation));
  }

  @Override
  public synchronized void save(long owner, long generation, List<byte[]> parts, Set<Long> kept) {
    of(owner).keySet().retainAll(kept);
    of(owner).put(generation, parts);
  }

  @Override
  public synchronized void retain(Set<Long> owners) {
    checkpoints.keySet().retainAll(owners);
  }

  @Override
  public void close() {}

  private NavigableMap<Long, List<byte[]>> of(long owner) {
    return checkpoints.computeIfAbsent(owner, unused -> new TreeMap<>());
  }

  private static final class MemoryRows implements KeyedRows {
    private final NavigableMap<Long, List<Object>> rows = new TreeMap<>();
    private long lastKey;

    @Override
    public synchronized NavigableMap<Long, List<Object>> all() {
      return new TreeMap<>(rows);
    }

    @Override
    public synchronized long lastKey() {
      return lastKey;
    }

    @Override
    public synchronized void change(Collection<Long> removed, Map<Long, List<Object>> written) {
      removed.forEach(rows::remove);
      rows.putAll(written);
      lastKey = rows.isEmpty() ? lastKey : Math.max(lastKey, rows.lastKey());
    }
  }
}
