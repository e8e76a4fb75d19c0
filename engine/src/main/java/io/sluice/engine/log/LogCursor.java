package io.sluice.engine.log;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.WallClock;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.journal.Signal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where one scan of a query is in a log. The log hands it each new entry to read ahead. One that
 * holds a journal and is too far behind for that reads from the journal until it has caught up.
 *
 * <p>The query's task reads it, and its own lock guards what the log's writer changes too.
 */
public final class LogCursor implements AutoCloseable {
  /** How much it reads ahead before the writer must wait, or it falls back on the journal. */
  private static final long AHEAD_BYTES = 2 << 20;

  /** Only {@code sys.errors}, which cannot wait, or a stalled query builds up so much. */
  private static final long MOST_BYTES = Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** How many events behind its best a reader of a journal may fall before the writer waits. */
  private static final long MOST_LAG = 1 << 16;

  private static final long MOST_LAG_IN_TIGHT_MEMORY = 1 << 10;

  /** The wanted CTI of a query that is to hear of every entry. */
  private static final long AWAKE = Long.MIN_VALUE;

  /**
   * What went by without waking the query, because its filter had no use for it.
   *
   * @param cti the highest since the last entry that it took
   * @param ctiAt when that was reached, on the monotonic clock
   */
  public record Skipped(long rows, long cti, long ctiAt) {}

  private final EventLog log;
  private final LogReader reader;
  private final ScanReader scan;
  private final @Nullable Hold hold;
  private final CursorBounds bounds;
  private final boolean hasBounds;

  /** The entries up to this one were in the journal when it was opened. */
  private final long past;

  private final Deque<Entry> ahead = new ArrayDeque<>();
  private volatile long aheadBytes;
  private long aheadEvents;

  /** The last entry that it has been given or has skipped, and where that ends if there was one. */
  private long lastNumber;

  private long lastEvent = Long.MAX_VALUE;
  private long wantedCti = AWAKE;
  private long skippedRows;
  private long skippedCti = TimeGate.NO_CTI;
  private long skippedCtiAt = Long.MIN_VALUE;
  private volatile long allowedLag = Long.MAX_VALUE;
  private volatile boolean writerWaits;
  private boolean closed;
  private Optional<Batch> queued = Optional.empty();

  LogCursor(
      EventLog log, LogReader reader, ScanReader scan, @Nullable Hold hold, CursorBounds bounds) {
    this.bounds = bounds;
    this.hasBounds = !bounds.equals(CursorBounds.NONE);
    this.log = log;
    this.reader = reader;
    this.scan = scan;
    this.hold = hold;
    this.past = hold == null ? 0 : hold.journal().head().end().after();
    this.lastNumber = hold == null ? 0 : hold.position().after();
  }

  public ScanReader scan() {
    return scan;
  }

  public LogWriter writer() {
    return log.writer();
  }

  /** Whether a journal keeps what it has not read. */
  public boolean holds() {
    return hold != null;
  }

  /** How far it has been read, if it holds a journal. Safe on any thread. */
  public LogPosition position() {
    return requireNonNull(hold).position();
  }

  /** Whether that is short of the end of its bounds. */
  public boolean wantsMore() {
    return position().event() < bounds.endEvent();
  }

  /** A new hold where it is. */
  public Hold copyHold() {
    return requireNonNull(hold).copy();
  }

  /** Puts an arrival before all others, as the entry at its position. Called before it is read. */
  public synchronized void queue(Arrival first) {
    LogPosition position = requireNonNull(hold).position();
    Entry entry = Entry.of(position.after(), position.event(), first, 0);
    ahead.addFirst(entry);
    aheadBytes = aheadBytes + entry.bytes();
    aheadEvents += first.size();
    queued = Optional.ofNullable(first.batch());
  }

  /** The rows that were queued, until they are taken. */
  public synchronized Optional<Batch> queued() {
    return queued;
  }

  /** Whether the entry was in the journal when the cursor was opened. */
  public boolean isPast(long number) {
    // A client reads on after an end in the past, and must not after that of its bounds.
    return number <= past && !hasBounds;
  }

  /** The next entry, if there is one yet. It may wait for the disk. */
  public @Nullable Entry peek() {
    long after;
    synchronized (this) {
      after = lastNumber;
      // The journal throws for a reader that has lost events, which then hears of it at once.
      if (hold == null
          || closed
          || !(hold.journal().hasShed(after) || (ahead.isEmpty() && after < end().after()))) {
        return ahead.peek();
      }
      // A skip would move the hold past what is about to be read.
      wantedCti = AWAKE;
    }
    List<Entry> page;
    try {
      page = hold.journal().page(after);
    } catch (SluiceException e) {
      throw hold.journal().hasShed(after) ? log.writer().explainLoss(position().event(), e) : e;
    }
    synchronized (this) {
      for (Entry entry : page) {
        if (entry.number() > lastNumber && !closed) {
          hold.journal().checkNoGap(lastEvent, entry);
          readAhead(entry.from(hold.position().event()));
        }
      }
      return ahead.peek();
    }
  }

  /** Passes the entry that {@link #peek} gave, unless the cursor has been closed since. */
  public void take() {
    synchronized (this) {
      Entry entry = ahead.poll();
      if (entry == null) {
        return;
      }
      aheadBytes = aheadBytes - entry.bytes();
      aheadEvents -= entry.arrival().size();
      skippedCti = TimeGate.NO_CTI;
      queued = Optional.empty();
      if (hold != null) {
        hold.moveTo(LogPosition.behind(entry));
        allowedLag = Math.min(allowedLag, lag() + MOST_LAG);
      }
    }
    offerRoom();
  }

  /**
   * Whether it has passed every entry up to this number that the log will ever have. If one may
   * still come, the reader is woken when that is known.
   */
  public boolean hasPassed(long number) {
    Entry next = peek();
    if (next == null && !log.isCompleteThrough(number, reader)) {
      return false;
    }
    next = next == null ? peek() : next;
    return next == null || next.number() > number;
  }

  /** Lets entries go by that have no rows for the query's filter, until one brings this CTI. */
  public synchronized void sleepUntil(long cti) {
    if (ahead.isEmpty()) {
      wantedCti = cti;
    }
  }

  public synchronized Skipped skipped() {
    return new Skipped(skippedRows, skippedCti, skippedCtiAt);
  }

  /** How many events it has not read; at least 1 if there is any entry. Safe on any thread. */
  public synchronized long backlog() {
    boolean atEnd = ahead.isEmpty() && (hold == null || lastNumber >= end().after());
    return atEnd || closed ? 0 : Math.max(1, hold == null ? aheadEvents : lag());
  }

  /**
   * Says that the reader has stalled or goes on. A stalled one lags through no fault of its own.
   */
  public void excuseLag() {
    allowedLag = Long.MAX_VALUE;
    offerRoom();
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      ahead.clear();
      aheadBytes = 0;
    }
    if (hold != null) {
      hold.close();
    }
    log.remove(this);
    log.writer().readerLeft();
  }

  public LogReader reader() {
    return reader;
  }

  public synchronized boolean isOpen() {
    return !closed;
  }

  public boolean holdsWriterBack() {
    return writerWaits && isOpen();
  }

  /**
   * The heap that it keeps because writers have not waited for it. What they do wait for is little,
   * and shared by all readers of the stream.
   */
  public long heldBytes() {
    if (aheadBytes <= AHEAD_BYTES || hold != null) {
      return 0;
    }
    synchronized (this) {
      return ahead.isEmpty() ? 0 : Math.max(0, aheadBytes - AHEAD_BYTES - ahead.getLast().bytes());
    }
  }

  /** Whether the log may grow. If not, its writer is resumed when it may. */
  boolean askForRoom() {
    if (hasRoom()) {
      return true;
    }
    writerWaits = true;
    reader.holdsWriterBack();
    return hasRoom();
  }

  /**
   * Takes the log's newest entry.
   *
   * @param previous the number of the entry before it in the journal
   * @param useful the rows that its query can have a use for; null for all
   * @return the CTI that the query waits for if it was left asleep, or {@link Operator#NO_DEADLINE}
   */
  long offer(long previous, Entry entry, int @Nullable [] useful) {
    // Bounds count events, so they need all.
    int[] picks = hasBounds ? null : useful;
    boolean overflows = hold == null && aheadBytes >= MOST_BYTES;
    synchronized (this) {
      boolean takes =
          hold == null
              ? !overflows
              : lastNumber >= previous && aheadBytes < AHEAD_BYTES && !reader.isStalled();
      if (takes && !closed && entry.number() > lastNumber) {
        skippedRows += picks == null ? 0 : entry.arrival().size() - picks.length;
        if (picks != null
            && picks.length == 0
            && entry.arrival().cti() < wantedCti
            && entry.arrival().signal() == Signal.NONE) {
          skip(entry);
          return wantedCti;
        }
        readAhead(picks == null ? entry : entry.select(picks));
      }
      wantedCti = AWAKE;
    }
    if (overflows) {
      log.remove(this);
      reader.fail(
          new SluiceException(
              ErrorCode.LIMIT_EXCEEDED,
              "The query cannot keep up with " + scan.input().scan().stream().displayName()));
    } else if (aheadBytes > AHEAD_BYTES) {
      reader.queueGrew();
    }
    reader.wake();
    return Operator.NO_DEADLINE;
  }

  private synchronized void readAhead(Entry entry) {
    if (entry.bytes() <= bounds.pieceBytes()) {
      addAhead(entry);
    } else {
      entry.pieces(bounds.pieceBytes()).forEach(this::addAhead);
    }
    if (entry.endEvent() >= bounds.endEvent()) {
      addAhead(
          Entry.of(
              entry.number(),
              entry.endEvent(),
              Arrival.ofCti(entry.time(), entry.arrival().cti(), true)));
    }
    lastNumber = entry.number();
    lastEvent = entry.endEvent();
    wantedCti = AWAKE;
  }

  private synchronized void addAhead(Entry entry) {
    ahead.add(entry);
    aheadBytes = aheadBytes + entry.bytes();
    aheadEvents += entry.arrival().size();
  }

  private void skip(Entry entry) {
    lastNumber = entry.number();
    lastEvent = entry.endEvent();
    if (entry.arrival().cti() > skippedCti) {
      skippedCti = entry.arrival().cti();
      skippedCtiAt = WallClock.SYSTEM.monotonic();
    }
    if (hold != null) {
      hold.moveTo(LogPosition.behind(entry));
    }
  }

  /** A query that starts far behind in a journal may stay so, as long as it gains. */
  private boolean hasRoom() {
    if (reader.waitsForClient() && scan.input().scan().stream().isAsOf()) {
      return true;
    }
    if (hold == null) {
      return aheadBytes < AHEAD_BYTES
          || reader.isStalled()
          || (reader.isOverdue() && aheadBytes < MOST_BYTES / 2);
    }
    long lag = lag();
    boolean lags =
        (reader.isPrompt() && lag > allowedLag && !reader.isOverdue())
            || (lag > MOST_LAG_IN_TIGHT_MEMORY && hold.journal().isShortOfMemory());
    return reader.isStalled() || (!lags && reader.readersHaveRoom());
  }

  /** Resumes the writer if it waits for room, and there is some now. */
  public void offerRoom() {
    if (writerWaits && hasRoom()) {
      writerWaits = false;
      log.roomMade();
    }
  }

  private long lag() {
    return Math.max(0, end().event() - requireNonNull(hold).position().event());
  }

  private LogPosition end() {
    return requireNonNull(hold).journal().head().end();
  }
}
