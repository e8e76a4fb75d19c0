package io.sluice.engine.journal;

import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The newest entries of a log, in memory. Not thread-safe. */
final class Tail {
  private final NavigableMap<Long, Entry> entries = new TreeMap<>();

  /** All of the log's entries after this one are here. */
  private long after;

  private long bytes;

  Tail(long after) {
    this.after = after;
  }

  void restart(long newAfter) {
    entries.clear();
    after = newAfter;
    bytes = 0;
  }

  long after() {
    return after;
  }

  long bytes() {
    return bytes;
  }

  void add(Entry entry) {
    entries.put(entry.number(), entry);
    bytes += entry.bytes();
  }

  @Nullable Entry oldest() {
    return entries.isEmpty() ? null : entries.firstEntry().getValue();
  }

  @Nullable Entry newest() {
    return entries.isEmpty() ? null : entries.lastEntry().getValue();
  }

  Entry removeNewest() {
    Entry newest = entries.pollLastEntry().getValue();
    bytes -= newest.bytes();
    return newest;
  }

  Entry removeOldest() {
    Entry oldest = entries.pollFirstEntry().getValue();
    after = oldest.number();
    bytes -= oldest.bytes();
    return oldest;
  }

  /** A live view. */
  Collection<Entry> following(long number) {
    return entries.tailMap(number, false).values();
  }
}
