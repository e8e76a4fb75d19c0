package io.sluice.storage;

import io.sluice.core.spi.Bytes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A log in the heap. Guarded by itself. */
public final class MemoryLog<E extends LogRecord> implements Log<E> {
  private static final int PAGE_RECORDS = 64;

  private final NavigableMap<Long, E> records = new TreeMap<>();
  private Optional<Bytes> head = Optional.empty();
  private Optional<WriterState> writerState = Optional.empty();
  private Trim trimmed = Trim.NONE;
  private long bytes;

  @Override
  public synchronized Optional<Bytes> head() {
    return head;
  }

  @Override
  public synchronized Optional<WriterState> writerState() {
    return writerState;
  }

  @Override
  public synchronized void append(List<E> added, Bytes newHead, Optional<WriterState> state) {
    added.forEach(this::add);
    head = Optional.of(newHead);
    writerState = state.or(() -> writerState);
  }

  public synchronized void add(E record) {
    records.put(record.number(), record);
    bytes += record.bytes();
  }

  @Override
  public synchronized LogContents<E> contents() {
    return new LogContents<>(trimmed, List.of(), allAfter(0), () -> {});
  }

  /** As {@link LogContents#after}, with no copy of all. */
  public synchronized List<E> after(long number) {
    List<E> page = new ArrayList<>();
    // A stream of the tail map would count all of it first.
    for (Iterator<E> later = records.tailMap(number, false).values().iterator();
        later.hasNext() && page.size() < PAGE_RECORDS; ) {
      page.add(later.next());
    }
    return page;
  }

  public synchronized List<E> allAfter(long number) {
    return List.copyOf(records.tailMap(number, false).values());
  }

  public synchronized Optional<Place> first(long event, long time) {
    return first(records.values(), event, time);
  }

  @Override
  public synchronized Trim trimmed() {
    return trimmed;
  }

  @Override
  public synchronized void trim(Trim trim) {
    while (!records.isEmpty() && records.firstKey() <= trim.through()) {
      bytes -= records.pollFirstEntry().getValue().bytes();
    }
    trimmed = trim.through() >= trimmed.through() ? trim : trimmed;
  }

  public void trim(long through) {
    trim(new Trim(through, Trim.NONE.note()));
  }

  static Optional<Place> first(Iterable<? extends LogRecord> records, long event, long time) {
    for (LogRecord record : records) {
      if (record.endEvent() > event && record.time() >= time) {
        return Optional.of(new Place(record.number(), record.firstEvent()));
      }
    }
    return Optional.empty();
  }

  /** Goes back only as far as the last record that is not provisional. */
  @Override
  public synchronized void compact(long through) {
    for (Map.Entry<Long, E> last;
        (last = records.floorEntry(through)) != null && last.getValue().isProvisional(); ) {
      bytes -= last.getValue().bytes();
      records.remove(last.getKey());
    }
  }

  public synchronized @Nullable E oldest() {
    return records.isEmpty() ? null : records.firstEntry().getValue();
  }

  /** An estimate of the heap that its records hold. */
  public synchronized long bytes() {
    return bytes;
  }
}
