package io.sluice.engine.journal;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.store.Checksums;
import io.sluice.engine.store.JournalTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The arrivals of one stream, in order. In memory it is all in its tail; once stored, the tail is a
 * cache. It keeps what its retention or a hold asks for. One thread at a time may append to it or
 * move it; any may read.
 */
public final class Journal {
  private static final long CACHED_BYTES = 2 << 20;
  private static final long BYTES_PER_ENTRY = 256;
  private static final long BYTES_PER_COLUMN = 64;
  private static final int PAGE_ENTRIES = 64;

  /** A time gate's snapshot from just after an entry. */
  public static final class Gate {
    public final long number;
    public final byte[] state;

    Gate(long number, byte[] state) {
      this.number = number;
      this.state = state;
    }
  }

  private final Journals logs;
  private final String name;
  private final String stream;
  private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
  private final Tail tail;
  private volatile @Nullable JournalTable table;
  private volatile Retention retention;
  private volatile Head head = Head.EMPTY;
  private volatile @Nullable Gate gate;

  /** Entries up to this one are gone. */
  private volatile long trimmed;

  /** The last entry that went for want of memory: where it ended, and when it arrived. */
  private long shedEvents;

  private long shedTime;

  Journal(Journals logs, String name, String stream, Retention retention) {
    this.logs = logs;
    this.name = name;
    this.stream = stream;
    this.retention = retention;
    this.tail = new Tail(0);
  }

  Journal(
      Journals logs,
      String name,
      String stream,
      Retention retention,
      JournalTable table,
      JournalTable.Saved saved) {
    this.logs = logs;
    this.name = name;
    this.stream = stream;
    this.retention = retention;
    this.table = table;
    this.head = EntryCodec.decodeHead(saved.head, stream);
    this.trimmed = saved.trimmed;
    this.tail = new Tail(head.end().after());
    if (saved.gate != null) {
      gate =
          new Gate(
              saved.gateNumber,
              Checksums.unseal(saved.gate)
                  .orElseThrow(() -> EntryCodec.damaged(stream, "the record of its CTI")));
    }
  }

  public String name() {
    return name;
  }

  public Head head() {
    return head;
  }

  public boolean isStored() {
    return table != null;
  }

  public Retention retention() {
    return retention;
  }

  /** What the old retention has passed does not come back. */
  public void retain(Retention newRetention) {
    if (!newRetention.equals(retention)) {
      trim();
      retention = newRetention;
    }
  }

  /** The last gate that came with an entry. The entries after it are kept. */
  public Optional<Gate> gate() {
    return Optional.ofNullable(gate);
  }

  /**
   * Adds an arrival, which is on disk when this returns if the log is stored.
   *
   * @param bytes an estimate of what its rows hold
   * @param gateState the time gate after it, if that is to be kept
   */
  public void append(
      Arrival arrival, long bytes, Map<String, String> offsets, byte @Nullable [] gateState) {
    JournalTable stored = table;
    long weight =
        BYTES_PER_ENTRY
            + BYTES_PER_COLUMN * arrival.columns().size()
            + bytes
            + (long) Long.BYTES * arrival.size();
    logs.sequence()
        .next(
            stored != null,
            number -> {
              Entry entry = new Entry(number, head.end().event(), arrival, weight);
              Head newHead = head.after(entry, offsets);
              if (stored != null) {
                stored.append(
                    name,
                    0,
                    List.of(EntryCodec.encode(entry)),
                    EntryCodec.encode(newHead),
                    number,
                    sealed(gateState));
              }
              show(entry, newHead, gateState);
            });
    logs.fitInMemory();
  }

  /** Forgets the offsets, which belong to a source that the stream no longer reads. */
  public synchronized void forgetOffsets() {
    head = new Head(head.end(), Map.of(), head.lastEnd(), head.identity());
    if (table != null) {
      table.append(name, 0, List.of(), EntryCodec.encode(head), 0, null);
    }
  }

  /** Nothing if what follows the place is no longer all here. */
  public synchronized Optional<Hold> hold(LogPosition place) {
    if (place.after() < trimmed) {
      return Optional.empty();
    }
    Hold hold = new Hold(place, holds::remove);
    holds.add(hold);
    return Optional.of(hold);
  }

  /** Nothing if what follows the place is no longer all here. */
  public Optional<LogCursor> read(LogPosition place) {
    return hold(place).map(hold -> new LogCursor(this, hold));
  }

  /** Starts at the oldest retained event that is at most so old; for 0, after the newest. */
  public LogCursor readFrom(long millis) {
    Hold hold = holdAll();
    try {
      LogPosition end = head.end();
      hold.moveTo(
          millis == 0 ? end : start(retention.within(millis), end, System.currentTimeMillis()));
      return new LogCursor(this, hold);
    } catch (RuntimeException e) {
      hold.close();
      throw e;
    }
  }

  /** Does not wait for the disk. */
  public synchronized Slice slice() {
    Hold hold = holdAll();
    if (table == null) {
      hold.close();
    }
    return new Slice(
        this, hold, head.end(), retention, table == null ? List.copyOf(tail.following(0)) : null);
  }

  /**
   * Whether it lacks events that are at most so old, because memory ran short; or because its
   * retention has passed them, if that is {@code unasked} for.
   */
  public synchronized boolean lacks(long millis, boolean unasked) {
    long earliest = retention.within(millis).earliest(System.currentTimeMillis());
    long firstRetained = Math.max(0, head.end().event() - retention.events());
    if (shedEvents > firstRetained && shedTime >= earliest) {
      return true;
    }
    return unasked
        && firstRetained > 0
        && (millis == Long.MAX_VALUE || oldestRetainedTime() >= earliest);
  }

  /** Whether the log goes as far as the place, as it does unless it was lost and begun again. */
  public boolean reaches(LogPosition place) {
    return place.event() <= head.end().event();
  }

  /** How many events are retained. */
  public long size() {
    try (LogCursor cursor = readFrom(Long.MAX_VALUE)) {
      Entry first = cursor.peek();
      return first == null
          ? 0
          : head.end().event() - Math.max(first.firstEvent(), cursor.place().event());
    }
  }

  /** Whether it should take no more until its readers have caught up. */
  public boolean isShortOfMemory() {
    return table == null && logs.areHalfFull();
  }

  /**
   * Writes it all to the store, if there is one, with the time gate as it is now, and goes on
   * there.
   */
  public void store(byte[] gateState) {
    JournalTable target = logs.table();
    if (table == null && target != null) {
      logs.sequence().still(() -> storeIn(target, new Gate(head.end().after(), gateState)));
    }
  }

  /** Goes on in memory with what is retained. The stored journal is then no log's. */
  public void unstore() {
    if (table != null) {
      List<Entry> kept = new ArrayList<>();
      long from =
          Math.min(start(retention, head.end(), System.currentTimeMillis()).after(), needed());
      for (List<Entry> page = page(from);
          !page.isEmpty();
          page = page(page.get(page.size() - 1).number())) {
        kept.addAll(page);
      }
      leaveStore(from, kept);
    }
  }

  SluiceException gapBefore(Entry entry) {
    return EntryCodec.damaged(
        stream,
        "the events before "
            + Instant.ofEpochMilli(entry.arrival().time())
            + ", which are missing");
  }

  /** Whether events after a place that was held have gone, for want of memory. */
  boolean hasShed(LogPosition held) {
    return held.after() < trimmed;
  }

  /** The next entries, at least one if there is any. */
  List<Entry> page(long after) {
    JournalTable stored;
    synchronized (this) {
      if (after >= tail.after()) {
        return tail.following(after).stream().limit(PAGE_ENTRIES).toList();
      }
      stored = table;
    }
    if (stored == null) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The query fell so far behind %s that events which it had not read were dropped, as the history in memory passed %s; raise that, or run with a data directory"
              .formatted(stream, logs.describeLimit()));
    }
    List<JournalTable.Row> rows = stored.after(name, after);
    if (rows.isEmpty()) {
      throw new SluiceException(
          ErrorCode.STREAM_DROPPED,
          "The history of " + stream + " was deleted while the query read it");
    }
    return rows.stream().map(row -> EntryCodec.decode(row, stream)).toList();
  }

  /** Where the events begin that a retention keeps, when the log ends at the given place. */
  LogPosition start(Retention kept, LogPosition end, long now) {
    long event = Math.max(0, end.event() - kept.events());
    long earliest = kept.earliest(now);
    JournalTable stored = table;
    OptionalLong first =
        stored == null ? firstInTail(event, earliest) : stored.first(name, event, earliest);
    return first.isPresent() && first.getAsLong() <= end.after()
        ? new LogPosition(first.getAsLong() - 1, event)
        : end;
  }

  /** Deletes what neither the retention nor a hold asks for. */
  void trim() {
    JournalTable stored = table;
    if (stored == null) {
      trimTail();
      return;
    }
    long unretained = start(retention, head.end(), System.currentTimeMillis()).after();
    for (long through;
        (through = stored.trimStep(name, Math.min(unretained, needed()))) > 0 && claim(through); ) {
      stored.trim(name, through);
    }
    // A later entry's CTI says all that they do, and a quiet stream would gather them for ever.
    stored.deleteCtis(name, Math.min(needed(), head.end().after() - 1));
  }

  /** What it holds that is not on disk too. */
  synchronized long bytesInMemory() {
    return table == null ? tail.bytes() : 0;
  }

  /** Drops its oldest entry although it is wanted; false if it has only one. */
  synchronized boolean shed() {
    Entry oldest = tail.oldest();
    if (oldest == null || oldest.number() == head.end().after()) {
      return false;
    }
    shedEvents = oldest.endEvent();
    shedTime = oldest.arrival().time();
    dropOldest();
    return true;
  }

  private synchronized void show(Entry entry, Head newHead, byte @Nullable [] gateState) {
    Entry last = tail.newest();
    if (last != null && last.arrival().isOnlyCti() && table == null && last.number() <= needed()) {
      logs.addBytes(-tail.removeNewest().bytes());
    }
    tail.add(entry);
    head = newHead;
    if (gateState != null) {
      gate = new Gate(entry.number(), gateState);
    }
    if (table == null) {
      logs.addBytes(entry.bytes());
    }
    trimTail();
  }

  private synchronized void trimTail() {
    long needed = needed();
    long earliest = retention.earliest(System.currentTimeMillis());
    for (Entry oldest; (oldest = tail.oldest()) != null; dropOldest()) {
      boolean retained =
          oldest.endEvent() > head.end().event() - retention.events()
              && oldest.arrival().time() >= earliest;
      if (table == null ? retained || oldest.number() > needed : tail.bytes() <= CACHED_BYTES) {
        return;
      }
    }
  }

  private void dropOldest() {
    Entry oldest = tail.removeOldest();
    if (table == null) {
      trimmed = oldest.number();
      logs.addBytes(-oldest.bytes());
    }
  }

  /** The entries after this one are needed, whatever the retention. */
  private long needed() {
    long needed = table == null ? Long.MAX_VALUE : gateNumber();
    for (Hold hold : holds) {
      needed = Math.min(needed, hold.place().after());
    }
    return needed;
  }

  private long oldestRetainedTime() {
    return tail.following(0).stream()
        .filter(entry -> entry.endEvent() > head.end().event() - retention.events())
        .mapToLong(entry -> entry.arrival().time())
        .findFirst()
        .orElse(0);
  }

  private long gateNumber() {
    Gate last = gate;
    return last == null ? Long.MAX_VALUE : last.number;
  }

  private synchronized boolean claim(long through) {
    if (through > needed()) {
      return false;
    }
    trimmed = Math.max(trimmed, through);
    return true;
  }

  /** Holds all that it has. */
  public synchronized Hold holdAll() {
    return hold(new LogPosition(trimmed, 0)).orElseThrow();
  }

  private synchronized OptionalLong firstInTail(long event, long earliest) {
    return tail.following(0).stream()
        .filter(entry -> entry.endEvent() > event && entry.arrival().time() >= earliest)
        .mapToLong(Entry::number)
        .findFirst();
  }

  private synchronized void storeIn(JournalTable target, Gate now) {
    Head named = new Head(head.end(), head.offsets(), head.lastEnd(), UUID.randomUUID().toString());
    target.delete(name);
    target.append(
        name,
        trimmed,
        tail.following(0).stream().map(EntryCodec::encode).toList(),
        EntryCodec.encode(named),
        now.number,
        sealed(now.state));
    head = named;
    gate = now;
    logs.addBytes(-tail.bytes());
    table = target;
  }

  private synchronized void leaveStore(long after, List<Entry> kept) {
    tail.restart(after);
    kept.forEach(tail::add);
    trimmed = after;
    table = null;
    gate = null;
    logs.addBytes(tail.bytes());
  }

  private static byte @Nullable [] sealed(byte @Nullable [] state) {
    return state == null ? null : Checksums.seal(state);
  }
}
