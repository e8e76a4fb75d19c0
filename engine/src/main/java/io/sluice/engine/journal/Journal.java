package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.storage.Log;
import io.sluice.storage.LogContents;
import io.sluice.storage.MemoryLog;
import io.sluice.storage.Storage;
import io.sluice.storage.disk.Checksums;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entries that a log keeps: those that its retention or a hold asks for. In memory they are all
 * in its tail; once it is stored, the tail has only those that are yet to be written. One thread at
 * a time may append to it or move it; any may read. Its own lock keeps the tail, the head and the
 * holds in step.
 */
public final class Journal {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  private final Journals journals;
  private final String name;
  private final String owner;
  private final EntryCodec codec;
  private final Set<Hold> holds = ConcurrentHashMap.newKeySet();

  /** Held while entries are written behind. */
  private final Object flushing = new Object();

  private volatile MemoryLog<Entry> tail = new MemoryLog<>();
  private volatile @Nullable Log<Entry> stored;
  private volatile Retention retention;
  private volatile Head head = Head.EMPTY;
  private volatile Optional<Log.WriterState> gate = Optional.empty();
  private volatile boolean closed;

  /** Entries up to this one are gone. */
  private volatile long trimmed;

  /** The events before this one are not retained, whatever the retention. */
  private volatile long released;

  /** Of the events that are gone, while it is in memory. */
  private LatestTimes gone = LatestTimes.NONE;

  /** The first entry that is to be stored and is not yet, and what all of those hold. */
  private long firstUnflushed = Long.MAX_VALUE;

  private volatile long unflushedBytes;

  /**
   * Wall time less monotonic time, if no time had passed between its last entry and its loading.
   */
  private long loadedOffset = Long.MAX_VALUE;

  private long loadedAt;

  /** The last entry that went for want of memory. */
  private long shedEvents;

  private long shedTime;

  /** The owner is the stream or view that errors name. */
  Journal(Journals journals, String name, String owner, Retention retention) {
    this.journals = journals;
    this.name = name;
    this.owner = owner;
    this.codec = new EntryCodec(owner, name);
    this.retention = retention;
  }

  /** Goes on from the stored log of its name, if there is one. */
  void load() {
    Log<Entry> log = journals.storage().log(name, codec);
    Optional<Bytes> saved = log.head();
    if (saved.isPresent()) {
      head = codec.decodeHead(saved.get());
      trimmed = log.trimmed().through();
      tail.trim(head.end().after());
      gate = log.writerState();

      stored = log;
      gate.ifPresent(this::unseal);
      try (LogContents<Entry> contents = log.contents()) {
        loadedAt = clock().monotonic();
        contents.latestTime().ifPresent(time -> loadedOffset = time - loadedAt);
      }
    }
  }

  public String name() {
    return name;
  }

  /** That of its engine. */
  public WallClock clock() {
    return journals.clock();
  }

  public Head head() {
    return head;
  }

  public boolean isStored() {
    return stored != null;
  }

  /** With no data directory, checkpoints end with the process too. */
  public boolean lastsAsCheckpointsDo() {
    return isStored() || !journals.storage().isDurable();
  }

  public Retention retention() {
    return retention;
  }

  /** What the old retention has passed does not come back. */
  public void retain(Retention newRetention) {
    if (!newRetention.equals(retention)) {
      try {
        trim(retention.earliest(clock()));
        if (stored != null) {
          // Only an append makes a trim outlast a crash.
          changeHead(UnaryOperator.identity());
        }
      } catch (SluiceException e) {
        // A shorter retention may be what gets past the damage, or frees the disk.
        LOG.warn("Events of {} that had passed may be retained again: {}", owner, e.getMessage());
      }
      retention = newRetention;
    }
  }

  /** Whether a time gate has come with an entry. The entries after the last such are kept. */
  public boolean hasGate() {
    return gate.isPresent();
  }

  /** Gives the last time gate that came with an entry, and then the entries after that. */
  public void replayGate(Consumer<byte[]> state, Consumer<Entry> entries) {
    gate.ifPresent(
        last -> {
          state.accept(unseal(last));
          entriesAfter(last.number()).forEach(entries);
        });
  }

  /**
   * Numbers and adds an arrival, which is on disk when this returns if the journal is stored.
   *
   * @param bytes an estimate of what its rows hold
   * @param gateState the time gate after it, if that is to be kept
   */
  public Entry append(
      Arrival arrival, long bytes, Map<String, String> offsets, byte @Nullable [] gateState) {
    Log<Entry> log = stored;
    makeRoom();
    Entry added =
        journals
            .sequence()
            .next(
                log != null,
                number -> {
                  Entry entry = next(number, arrival, bytes);
                  Head newHead = head.after(entry, offsets);
                  if (log != null) {
                    write(log, List.of(entry), newHead, gateState);
                  }
                  show(entry, newHead);
                  return entry;
                });
    journals.fitInMemory();
    return added;
  }

  /** As {@link #append}, for several that are stored all or none. */
  public List<Entry> appendAll(List<Arrival> arrivals, Map<String, String> offsets) {
    Log<Entry> log = stored;
    makeRoom();
    Sequence sequence = journals.sequence();
    List<Entry> added =
        sequence.next(
            log != null,
            first -> {
              List<Entry> entries = new ArrayList<>();
              Head end = head.with(offsets);
              for (Arrival arrival : arrivals) {
                Entry entry =
                    Entry.of(
                        entries.isEmpty() ? first : sequence.next(),
                        end.end().event() + arrival.size(),
                        arrival);
                entries.add(entry);
                end = end.after(entry, Map.of());
              }
              if (log != null) {
                write(log, entries, end, null);
              }
              synchronized (this) {
                entries.forEach(entry -> show(entry, head.after(entry, offsets)));
              }
              return entries;
            });
    journals.fitInMemory();
    return added;
  }

  /** Adds a view's changes, which reach the disk only with {@link #flush}. Does not block. */
  public Entry appendBehind(long number, Arrival arrival, long bytes) {
    Entry entry = next(number, arrival, bytes);
    synchronized (this) {
      if (stored != null) {
        firstUnflushed = Math.min(firstUnflushed, number);
        unflushedBytes = unflushedBytes + entry.bytes();
      }
      show(entry, head.after(entry, Map.of()));
    }
    journals.fitInMemory();
    return entry;
  }

  public long unflushedBytes() {
    return unflushedBytes;
  }

  /** Returns once all entries so far are on disk. */
  public void flush() {
    synchronized (flushing) {
      List<Entry> entries;
      Head end;
      synchronized (this) {
        entries = tail.allAfter(firstUnflushed - 1);
        end = head;
      }
      if (!entries.isEmpty() && !closed) {
        requireNonNull(stored).makeRoom();
        write(requireNonNull(stored), entries, end, null);
        synchronized (this) {
          unflushedBytes = unflushedBytes - entries.stream().mapToLong(Entry::bytes).sum();
          firstUnflushed = end.end().after() + 1;
        }
      }
    }
  }

  /** For offsets that belong to a source which the stream no longer reads. */
  public void replaceOffsets(Map<String, String> offsets) {
    changeHead(old -> old.withoutOffsets().with(offsets));
  }

  /** Notes offsets that go with no entry. */
  public void addOffsets(Map<String, String> offsets) {
    changeHead(old -> old.with(offsets));
  }

  /** As {@link #addOffsets}, for the thread that appends, which so waits for no other journal. */
  public void appendOffsets(Map<String, String> offsets) {
    Head changed = head.with(offsets);
    Log<Entry> log = stored;
    if (log != null) {
      write(log, List.of(), changed, null);
    }
    head = changed;
  }

  /** Retains none of its first so many events from now on. That is not stored. */
  public synchronized void release(long events) {
    released = Math.max(released, events);
    trimTail();
  }

  /** Notes a gap after its last entry, which is on disk when this returns if it is stored. */
  public void addGap(RecordedGap gap) {
    changeHead(old -> old.with(gap));
  }

  /** Nothing if what follows the position is no longer all here, or it lies beyond the end. */
  public synchronized Optional<Hold> hold(LogPosition position) {
    return position.after() < trimmed || position.event() > head.end().event()
        ? Optional.empty()
        : Optional.of(holdAt(position));
  }

  /**
   * Holds all but its first so many events; nothing if any of the others is gone. Called by the
   * thread that appends.
   */
  public Optional<Hold> holdFrom(long event) {
    Hold all = holdAll();
    try {
      LogPosition position = positionOf(event);
      return firstEventUnder(Retention.ALL) <= event ? hold(position) : Optional.empty();
    } finally {
      all.close();
    }
  }

  /** Holds all that it has. */
  public synchronized Hold holdAll() {
    return holdAt(new LogPosition(trimmed, 0));
  }

  /** Holds from the oldest retained event that is at most so old; for 0, from after the newest. */
  public Hold holdLast(long millis) {
    Hold hold = holdAll();
    try {
      LogPosition end = head.end();
      hold.moveTo(
          millis == 0
              ? end
              : start(retention.events(), retention.within(millis).earliest(clock()), end));
      return hold;
    } catch (RuntimeException e) {
      hold.close();
      throw e;
    }
  }

  /** The position just before an event that is held, or the end. */
  public LogPosition positionOf(long event) {
    return first(event, Long.MIN_VALUE)
        .map(first -> new LogPosition(first.number() - 1, event))
        .orElse(head.end());
  }

  /** How many events come before a position that is held. */
  public long nextEvent(LogPosition position) {
    return entriesAfter(position.after())
        .findFirst()
        .map(entry -> Math.max(position.event(), entry.firstEvent()))
        .orElse(position.event());
  }

  /** Does not wait for the disk. */
  public synchronized Slice slice() {
    LogContents<Entry> log = Objects.requireNonNullElse(stored, tail).contents();
    return new Slice(this, log, stored == null ? gone : LatestTimes.decode(log.trimmed().note()));
  }

  /**
   * Whether it lacks events that are at most so old, because memory ran short; or because its
   * retention has passed them, if that is {@code unasked} for.
   */
  public synchronized boolean lacks(long millis, boolean unasked) {
    long earliest = retention.within(millis).earliest(clock());
    long firstRetained = Math.max(0, head.end().event() - retention.events());
    if (shedEvents > firstRetained && shedTime >= earliest) {
      return true;
    }
    if (!unasked || firstRetained == 0 || millis == Long.MAX_VALUE) {
      return unasked && firstRetained > 0;
    }
    Optional<Log.Place> oldest = first(firstRetained, Long.MIN_VALUE);
    return oldest.isPresent() && oldest.equals(first(firstRetained, earliest));
  }

  /** How many events are retained. */
  public long size() {
    return sizeUnder(retention);
  }

  /** How many of those another retention would keep too. */
  public long sizeUnder(Retention other) {
    long end = head.end().event();
    long event = firstCounted(Math.min(retention.events(), other.events()), end);
    return end - firstFrom(event, retention.within(other.millis()), end);
  }

  /** How many events come before those that it has and a retention keeps, released or not. */
  public long firstEventUnder(Retention kept) {
    long end = head.end().event();
    return firstFrom(Math.max(0, end - kept.events()), kept, end);
  }

  /** Whether it should take no more until its readers have caught up. */
  public boolean isShortOfMemory() {
    return stored == null && journals.areHalfFull();
  }

  /** Goes on in storage, if that is durable, under a new identity and with this time gate. */
  public void store(byte @Nullable [] gateState) {
    if (stored == null && journals.storage().isDurable()) {
      journals.sequence().still(() -> enterStorage(gateState));
    }
  }

  /** Goes on in memory with what is retained. The stored log is then no journal's. */
  public void unstore() {
    Log<Entry> log = stored;
    if (log != null) {
      trim(retention.earliest(clock()));
      MemoryLog<Entry> kept = new MemoryLog<>();
      Log.Trim start = log.trimmed();
      kept.trim(start.through());
      entriesAfter(start.through()).forEach(kept::add);
      synchronized (this) {
        tail = kept;
        trimmed = start.through();
        gone = LatestTimes.decode(start.note());
        stored = null;
        gate = Optional.empty();
        journals.addBytes(kept.bytes());
      }
    }
  }

  /** The entries up to the present end, read page by page. The caller must hold them. */
  public Stream<Entry> entriesAfter(long number) {
    long end = head.end().after();
    LongFunction<List<Entry>> pages = after -> after >= end ? List.of() : page(after);
    return Stream.iterate(
            pages.apply(number),
            page -> !page.isEmpty(),
            page -> pages.apply(page.get(page.size() - 1).number()))
        .flatMap(List::stream);
  }

  /** Throws unless the entry follows on from an event. */
  public void checkNoGap(long event, Entry next) {
    checkNoGap(event, next.firstEvent(), next.time());
  }

  /** The next entries, at least one if there is any. Throws if they have gone. */
  public List<Entry> page(long after) {
    Log<Entry> log;
    synchronized (this) {
      if (after >= tail.trimmed().through()) {
        return tail.after(after);
      }
      log = stored;
    }
    if (log == null) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The query fell so far behind %s that events which it had not read were dropped, as the history in memory passed %s; raise that, or run with a data directory"
              .formatted(owner, journals.describeLimit()));
    }
    List<Entry> entries;
    try (LogContents<Entry> contents = log.contents()) {
      entries = contents.after(after);
    }
    if (entries.isEmpty()) {
      throw new SluiceException(
          ErrorCode.STREAM_DROPPED,
          "The history of " + owner + " was deleted while the query read it");
    }
    return entries;
  }

  /** Whether entries after one that was held have gone, for want of memory. */
  public boolean hasShed(long after) {
    return after < trimmed;
  }

  /** Where the events begin that a retention keeps, when the journal ends at the given position. */
  private LogPosition start(long events, long earliest, LogPosition end) {
    long event = firstCounted(events, end.event());
    return first(event, earliest)
        .filter(first -> first.number() <= end.after())
        .map(first -> new LogPosition(first.number() - 1, event))
        .orElse(end);
  }

  /** How many events come before the last so many that are not released. */
  long firstCounted(long events, long end) {
    return Math.max(released, end - events);
  }

  private long firstFrom(long event, Retention age, long end) {
    return first(event, age.earliest(clock()))
        .map(first -> Math.min(end, Math.max(event, first.firstEvent())))
        .orElse(end);
  }

  void checkNoGap(long event, long nextEvent, long time) {
    if (nextEvent > event) {
      throw codec.damaged(
          "the events before " + Instant.ofEpochMilli(time) + ", which are missing");
    }
  }

  /** Deletes what neither the retention nor a hold asks for. */
  void trim() {
    // A clock that is wrong at the start looks like a long downtime, so that hides events and
    // deletes none.
    long now = clock().monotonic();
    boolean mistrusts =
        loadedOffset != Long.MAX_VALUE && retention.hasAge() && now - loadedAt < retention.millis();
    trim(
        Math.min(
            retention.earliest(clock()),
            mistrusts ? now + loadedOffset - retention.millis() : Long.MAX_VALUE));
  }

  private void trim(long earliest) {
    Log<Entry> log = stored;
    trimTail();
    if (log != null) {
      try (LogContents<Entry> contents = log.contents()) {
        long through =
            contents.floor(
                Math.min(start(retention.events(), earliest, head.end()).after(), needed()));
        if (through > 0 && claim(through)) {
          log.trim(new Log.Trim(through, goneThrough(through, contents).encode()));
        }
      }
      // A quiet stream would gather its CTIs for ever.
      log.compact(Math.min(needed(), head.end().after() - 1));
    }
  }

  void makeRoom() {
    Log<Entry> log = stored;
    if (log != null) {
      log.makeRoom();
    }
  }

  /** Nothing unless it is stored. */
  Optional<Log.Append<Entry>> toAppend(List<Entry> entries, Head end) {
    return Optional.ofNullable(stored)
        .map(log -> new Log.Append<>(log, entries, codec.encode(end, entries), Optional.empty()));
  }

  /** What it holds that is not on disk too. */
  long bytesInMemory() {
    return stored == null ? tail.bytes() : 0;
  }

  /** Drops its oldest entry although it is wanted; false if it has only one. */
  synchronized boolean shed() {
    Entry oldest = tail.oldest();
    if (oldest == null || oldest.number() == head.end().after()) {
      return false;
    }
    shedEvents = oldest.endEvent();
    shedTime = oldest.time();
    drop(oldest);
    return true;
  }

  /** Returns once nothing more is written behind. */
  void close() {
    synchronized (flushing) {
      closed = true;
    }
  }

  synchronized Hold holdAt(LogPosition position) {
    Hold hold = new Hold(this, position);
    holds.add(hold);
    return hold;
  }

  void release(Hold hold) {
    holds.remove(hold);
  }

  private Optional<Log.Place> first(long event, long time) {
    Log<Entry> log = stored;
    if (log == null) {
      return tail.first(event, time);
    }
    try (LogContents<Entry> contents = log.contents()) {
      return contents.first(event, time);
    }
  }

  private LatestTimes goneThrough(long number, LogContents<Entry> log) {
    if (!isQueried()) {
      return LatestTimes.NONE;
    }
    long event = log.eventsThrough(number);
    return LatestTimes.decode(log.trimmed().note()).plus(log, event);
  }

  /** That of a view or a file is only followed. */
  private boolean isQueried() {
    return !retention.equals(Retention.NONE);
  }

  private void changeHead(UnaryOperator<Head> change) {
    journals
        .sequence()
        .still(
            () -> {
              synchronized (this) {
                Head changed = change.apply(head);
                if (stored != null) {
                  write(stored, List.of(), changed, null);
                }
                head = changed;
              }
            });
  }

  private Entry next(long number, Arrival arrival, long bytes) {
    return Entry.of(number, head.end().event() + arrival.size(), arrival, bytes);
  }

  private void write(Log<Entry> log, List<Entry> entries, Head end, byte @Nullable [] gateState) {
    Optional<Log.WriterState> newGate =
        Optional.ofNullable(gateState)
            .map(
                state -> new Log.WriterState(end.end().after(), Bytes.wrap(Checksums.seal(state))));
    log.append(entries, codec.encode(end, entries), newGate);
    if (newGate.isPresent()) {
      gate = newGate;
    }
  }

  private byte[] unseal(Log.WriterState saved) {
    return codec.unseal(saved.state().toArray(), "the record of its CTI");
  }

  synchronized void showOffsets(Map<String, String> offsets) {
    head = head.with(offsets);
  }

  synchronized void show(Entry entry, Head newHead) {
    long before = bytesInMemory();
    if (stored == null) {
      tail.compact(needed());
    }
    tail.add(entry);
    head = newHead;
    journals.addBytes(bytesInMemory() - before);
    trimTail();
  }

  private synchronized void trimTail() {
    long needed = needed();
    long earliest = retention.earliest(clock());
    for (Entry oldest; (oldest = tail.oldest()) != null; drop(oldest)) {
      boolean retained =
          oldest.endEvent() > head.end().event() - retention.events()
              && (released == 0 || oldest.endEvent() > released)
              && oldest.time() >= earliest;
      if (stored == null
          ? retained || oldest.number() > needed
          : oldest.number() >= firstUnflushed) {
        return;
      }
    }
  }

  private void drop(Entry oldest) {
    tail.trim(oldest.number());
    if (stored == null) {
      trimmed = oldest.number();
      gone = isQueried() ? gone.plus(oldest.arrival(), oldest.arrival().size()) : gone;
      journals.addBytes(-oldest.bytes());
    }
  }

  /** The entries after this one are needed, whatever the retention. */
  private long needed() {
    long needed = gate.map(Log.WriterState::number).orElse(Long.MAX_VALUE);
    for (Hold hold : holds) {
      needed = Math.min(needed, hold.position().after());
    }
    return needed;
  }

  /** Whether the entries up to this one may go. If so, nobody can hold them from now on. */
  private synchronized boolean claim(long through) {
    if (through > needed()) {
      return false;
    }
    trimmed = Math.max(trimmed, through);
    return true;
  }

  private synchronized void enterStorage(byte @Nullable [] gateState) {
    Storage storage = journals.storage();
    Head named = head.storedAs(UUID.randomUUID().toString(), clock().millis());
    storage.deleteLog(name);
    Log<Entry> log = storage.log(name, codec);
    log.trim(new Log.Trim(trimmed, gone.encode()));
    write(log, tail.allAfter(0), named, gateState);
    head = named;
    journals.addBytes(-tail.bytes());
    stored = log;
  }
}
