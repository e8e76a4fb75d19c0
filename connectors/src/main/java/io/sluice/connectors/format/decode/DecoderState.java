package io.sluice.connectors.format.decode;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What the decoders of one stream remember of earlier messages. Single-threaded. */
public final class DecoderState {
  private static final int MOST_MIB = 32;
  private static final int BYTES_PER_ENTRY = 256;

  private final NavigableMap<String, Bytes> entries = new TreeMap<>();
  private final Set<String> unsaved = new HashSet<>();

  /** The keys that have been put since messages may last have been missed. */
  private final Set<String> current = new HashSet<>();

  private long size;

  public DecoderState() {}

  public DecoderState(Map<String, Bytes> saved) {
    entries.putAll(saved);
    saved.forEach((key, value) -> size += sizeOf(key, value));
  }

  public Optional<Bytes> get(String key) {
    return Optional.ofNullable(entries.get(key));
  }

  /** If there is no room it throws, and the key has no value. */
  public void put(String key, Bytes value) {
    if (value.equals(entries.get(key))) {
      current.add(key);
      return;
    }
    remove(key);
    if (size + sizeOf(key, value) > MOST_MIB * (1L << 20)) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "A stream remembers at most %d MiB of earlier messages; divide the topics among several streams"
              .formatted(MOST_MIB));
    }
    entries.put(key, value);
    size += sizeOf(key, value);
    unsaved.add(key);
    current.add(key);
  }

  /** Notes that the source may have missed messages, as it has when a saved state is loaded. */
  public void interrupt() {
    current.clear();
  }

  /** Whether every message since the key was put has been read. */
  public boolean isCurrent(String key) {
    return current.contains(key);
  }

  /** Removes the keys that start with the prefix, and gives them. */
  public List<String> removeAll(String prefix) {
    List<String> keys =
        entries.tailMap(prefix).keySet().stream().takeWhile(key -> key.startsWith(prefix)).toList();
    keys.forEach(this::remove);
    return keys;
  }

  /** Gives the keys that have changed, if any. They count as saved unless that throws. */
  public void save(Consumer<Set<String>> saver) {
    if (!unsaved.isEmpty()) {
      saver.accept(Set.copyOf(unsaved));
      unsaved.clear();
    }
  }

  private void remove(String key) {
    Bytes old = entries.remove(key);
    if (old != null) {
      size -= sizeOf(key, old);
      current.remove(key);
      unsaved.add(key);
    }
  }

  private static long sizeOf(String key, Bytes value) {
    return (long) BYTES_PER_ENTRY + key.length() + value.length();
  }
}
