package io.sluice.storage.wal;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.Bytes;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.Log;
import io.sluice.storage.LogContents;
import io.sluice.storage.LogRecord;
import io.sluice.storage.LogSegment;
import io.sluice.storage.RecordCodec;
import io.sluice.storage.segment.Segment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A log in a data directory. Its fresh records are in the write-ahead log and in the heap, until
 * they are flushed to segments.
 *
 * <p>Its own lock guards its fields, and is never held for the disk. {@code appending} is held for
 * a commit. Only the thread that compacts changes its segments.
 */
final class StoredLog<E extends LogRecord> implements Log<E> {
  /** Each costs a query as much as a few hundred events in a segment. */
  static final int MOST_FRESH_RECORDS = 1024;

  /** A flush begins a new file of the write-ahead log from this size on, so the old one can go. */
  private static final long LEAST_WAL_FILE = 32 << 10;

  private final String name;
  private final StoredLogs logs;
  private final Object appending = new Object();
  private final Deque<E> fresh = new ArrayDeque<>();

  /** What recovery found, by number, until there is a codec. */
  private final NavigableMap<Long, byte[]> undecoded = new TreeMap<>();

  private @Nullable RecordCodec<E> codec;
  private volatile SegmentList<E> segments = new SegmentList<>(List.of());
  private LogState state;

  /** What the manifest has. */
  private LogState flushed;

  private long freshBytes;
  private long provisional;

  /** How far the last commit says that it is trimmed, and how far it was a second ago. */
  private long committedTrim;

  private long earlierTrim;
  private boolean deleted;

  StoredLog(String name, LogState state, StoredLogs logs) {
    this.name = name;
    this.state = state;
    this.flushed = state;
    this.committedTrim = state.trimmed().through();
    this.logs = logs;
  }

  /** Takes the rest of a record of the write-ahead log, and says whether it was needed. */
  synchronized boolean replay(LogState next, StateReader records) {
    if (next.version() <= flushed.version()) {
      return false;
    }
    state = next.after(state);
    committedTrim = state.trimmed().through();
    while (!records.isAtEnd()) {
      undecoded.put(records.readLong(), records.readBytes());
    }
    undecoded.headMap(state.trimmed().through(), true).clear();
    return true;
  }

  /** Unless it is empty, nothing may compact it meanwhile. */
  void attach(RecordCodec<E> newCodec) {
    synchronized (appending) {
      List<Segment> stored = head().isEmpty() ? List.of() : logs.manifest().segments(id());
      try {
        List<E> decoded =
            head()
                .map(head -> newCodec.decode(head, List.copyOf(undecoded.values())))
                .orElse(List.of());
        SegmentList<E> opened = new SegmentList<>(stored.stream().map(newCodec::open).toList());
        synchronized (this) {
          codec = newCodec;
          undecoded.clear();
          decoded.forEach(this::add);
          // Last, as it takes out the fresh records that a segment has too.
          setSegments(opened);
        }
      } finally {
        stored.forEach(Segment::close);
      }
    }
  }

  @Override
  public synchronized Optional<Bytes> head() {
    return state.head();
  }

  @Override
  public synchronized Optional<WriterState> writerState() {
    return state.writer();
  }

  @Override
  public void makeRoom() {
    logs.makeRoom();
  }

  @Override
  public void append(List<E> records, Bytes head, Optional<WriterState> writerState) {
    logs.appendTogether(List.of(new Append<>(this, records, head, writerState)));
  }

  /** Adds its record to a frame, and takes the append once {@code commit} has written that. */
  void append(Append<E> append, Map<Long, byte[]> frame, Runnable commit) {
    List<E> records = append.records();
    synchronized (appending) {
      if (deleted) {
        commit.run();
        return;
      }
      LogState before = state();
      // An append of no records may follow one whose transaction was rolled back.
      if (before.head().isEmpty() || records.isEmpty()) {
        logs.manifest().create(name, flushed);
      }
      LogState next =
          before.next(
              records.isEmpty() ? 0 : records.get(records.size() - 1).number(),
              append.head(),
              append.writerState());
      frame.put(next.id(), walRecord(next, encode(records)));
      commit.run();
      committedTrim = next.trimmed().through();
      synchronized (this) {
        state = next.after(state);
        records.forEach(this::add);
      }
    }
  }

  @Override
  public synchronized LogContents<E> contents() {
    segments.retain();
    return new LogContents<>(
        state.trimmed(), segments.all(), List.copyOf(fresh), segments::release);
  }

  @Override
  public synchronized Trim trimmed() {
    return state.trimmed();
  }

  @Override
  public synchronized void trim(Trim trim) {
    state = state.with(trim);
    removeThrough(trim.through());
  }

  /** It leaves the first record, which marks where the log begins. */
  @Override
  public synchronized void compact(long through) {
    provisional = through;
    E first = segments.all().isEmpty() ? fresh.peekFirst() : null;
    fresh.removeIf(
        record -> {
          boolean goes =
              record.isProvisional()
                  && record.number() <= through
                  && (first == null || record.number() > first.number());
          addBytes(goes ? -record.bytes() : 0);
          return goes;
        });
  }

  long id() {
    return state().id();
  }

  synchronized LogState state() {
    return state;
  }

  synchronized boolean isEmpty() {
    return fresh.isEmpty() && segments.all().isEmpty();
  }

  synchronized long freshBytes() {
    return freshBytes;
  }

  synchronized long freshEvents() {
    return fresh.isEmpty() ? 0 : fresh.getLast().endEvent() - fresh.getFirst().firstEvent();
  }

  synchronized boolean isFull() {
    return fresh.size() >= MOST_FRESH_RECORDS
        || freshEvents() >= LogSegment.FULL_SIZE
        || freshBytes >= LogSegment.FULL_BYTES;
  }

  /** About what it needs of the write-ahead log. */
  synchronized long walBytes() {
    return freshBytes
        + undecoded.values().stream().mapToLong(record -> record.length).sum()
        + state.head().map(Bytes::length).orElse(0)
        + state.writer().map(writer -> writer.state().length()).orElse(0);
  }

  /** Moves the fresh records into segments, and merges those if they are due. */
  void flush() {
    LogState end;
    List<E> records;
    long walFile;
    synchronized (appending) {
      walFile = logs.wal().roll(LEAST_WAL_FILE);
      synchronized (this) {
        end = state;
        records = List.copyOf(fresh);
      }
    }
    RecordCodec<E> packer = requireNonNull(codec);
    change(end, List.of(), packer.pack(records, logs.segments()));
    synchronized (appending) {
      if (state().version() == end.version()) {
        logs.wal().unpin(end.id());
      } else {
        logs.wal().pin(end.id(), walFile);
      }
    }
    List<LogSegment<E>> small = segments.toMerge(end.trimmed().through() > 0);
    if (!small.isEmpty()) {
      logs.unlessDamaged(
          () -> change(end, small, packer.merge(small, provisional(), logs.segments())));
    }
  }

  void dropTrimmedSegments() {
    Trim trim = trimmed();
    List<LogSegment<E>> gone = segments.through(trim.through());
    if (!gone.isEmpty()) {
      change(flushed.with(trim), gone, List.of());
    }
  }

  /** Commits a trim that no append has taken along since the last call. */
  void commitTrim() {
    synchronized (appending) {
      LogState now = state();
      if (earlierTrim > committedTrim && now.head().isPresent() && !deleted) {
        LogState next = now.next(0, now.head().get(), Optional.empty());
        commit(next, Map.of());
        synchronized (this) {
          state = next.after(state);
        }
      }
      earlierTrim = now.trimmed().through();
    }
  }

  /** Writes again what it has in the write-ahead log before a file. */
  void moveTo(long walFile) {
    synchronized (appending) {
      if (logs.wal().needsBefore(id(), walFile)) {
        LogState next;
        List<E> records;
        synchronized (this) {
          next = state.next(0, state.head().orElseThrow(), state.writer());
          records = List.copyOf(fresh);
        }
        commit(next, codec == null ? undecoded : encode(records));
        logs.wal().pin(id(), walFile);
        synchronized (this) {
          state = next.after(state);
        }
      }
    }
  }

  /** Called by the thread that compacts, or in its place. */
  void delete() {
    synchronized (appending) {
      logs.manifest().delete(id());
      deleted = true;
      logs.wal().unpin(id());
      setSegments(new SegmentList<>(List.of()));
      synchronized (this) {
        removeThrough(Long.MAX_VALUE);
      }
    }
  }

  private synchronized long provisional() {
    return provisional;
  }

  private Map<Long, byte[]> encode(List<E> records) {
    Map<Long, byte[]> encoded = new LinkedHashMap<>();
    records.forEach(record -> encoded.put(record.number(), requireNonNull(codec).encode(record)));
    return encoded;
  }

  private void commit(LogState next, Map<Long, byte[]> records) {
    logs.wal().commit(Map.of(next.id(), walRecord(next, records)));
    committedTrim = next.trimmed().through();
  }

  private static byte[] walRecord(LogState next, Map<Long, byte[]> records) {
    StateWriter written = new StateWriter();
    next.write(written);
    records.forEach(
        (number, record) -> {
          written.writeLong(number);
          written.writeBytes(record);
        });
    return written.toBytes();
  }

  private void change(LogState end, List<LogSegment<E>> removed, List<LogSegment<E>> added) {
    try {
      logs.manifest().change(end, removed, added);
      flushed = end;
      setSegments(segments.replacing(removed, added));
    } finally {
      added.forEach(each -> each.segment().close());
    }
  }

  private void setSegments(SegmentList<E> next) {
    SegmentList<E> old;
    synchronized (this) {
      old = segments;
      segments = next;
      if (!next.all().isEmpty()) {
        removeThrough(next.all().get(next.all().size() - 1).extent().lastNumber());
      }
    }
    old.release();
  }

  private void add(E record) {
    fresh.add(record);
    addBytes(record.bytes());
  }

  private void removeThrough(long number) {
    while (!fresh.isEmpty() && fresh.getFirst().number() <= number) {
      addBytes(-fresh.removeFirst().bytes());
    }
  }

  private void addBytes(long change) {
    freshBytes += change;
    logs.addFreshBytes(change);
  }
}
