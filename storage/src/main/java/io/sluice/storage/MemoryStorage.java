package io.sluice.storage;

import com.google.common.collect.Maps;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.disk.MemoryDisk;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentStore;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Storage in the heap, for an engine with no data directory. Guarded by itself. */
public final class MemoryStorage implements Storage, CheckpointStore {
  private final Map<String, KeyedRows> tables = new HashMap<>();
  private final Map<String, MemoryLog<?>> logs = new HashMap<>();
  private final Map<Long, NavigableMap<Long, Saved>> checkpoints = new HashMap<>();
  private final SegmentStore segments = new SegmentStore(new MemoryDisk());

  private record Saved(HeldParts parts, List<Segment> segments) {
    void release() {
      parts.close();
      segments.forEach(Segment::close);
    }
  }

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
        .mapToLong(log -> Math.max(log.trimmed().through(), log.contents().floor(Long.MAX_VALUE)))
        .max()
        .orElse(0);
  }

  @Override
  public synchronized long trimmed(String name) {
    return logs.getOrDefault(name, new MemoryLog<>()).trimmed().through();
  }

  @Override
  public void maintain() {}

  @Override
  public void backUp(Path target) {
    throw new SluiceException(
        ErrorCode.UNSUPPORTED_QUERY,
        "There is nothing to back up, as this engine stores nothing; run it with a data directory");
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
    return Optional.ofNullable(of(owner).get(generation)).map(saved -> saved.parts.read());
  }

  @Override
  public SegmentStore segments() {
    return segments;
  }

  @Override
  public synchronized List<Segment> segments(long owner, long generation) {
    return Stream.ofNullable(of(owner).get(generation))
        .flatMap(saved -> saved.segments.stream().map(Segment::retain))
        .toList();
  }

  @Override
  public synchronized void save(
      long owner, long generation, List<byte[]> parts, List<Segment> held, Set<Long> kept) {
    Saved saved = new Saved(new HeldParts(parts), held.stream().map(Segment::retain).toList());
    Map<Long, Saved> old =
        Maps.filterKeys(of(owner), key -> key == generation || !kept.contains(key));
    old.values().forEach(Saved::release);
    old.clear();
    of(owner).put(generation, saved);
  }

  @Override
  public synchronized void retain(Set<Long> owners) {
    Map<Long, NavigableMap<Long, Saved>> old =
        Maps.filterKeys(checkpoints, key -> !owners.contains(key));
    old.values().forEach(all -> all.values().forEach(Saved::release));
    old.clear();
  }

  @Override
  public synchronized void moveOutOfHeap(long owner) {
    of(owner).tailMap(0L, false).values().forEach(saved -> saved.parts.moveToFile());
  }

  @Override
  public void close() {
    retain(Set.of());
  }

  private NavigableMap<Long, Saved> of(long owner) {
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
