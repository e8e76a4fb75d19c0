package io.sluice.engine.log;

import com.google.common.collect.ImmutableList;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.YieldPoint;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Sequence;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one instance of a stream, or the changes of one view, for the queries that follow
 * them. With no {@link Journal} it is only the entries that its cursors have yet to read. One
 * thread at a time appends; its own lock guards changes to the list of cursors, and the wait for
 * room.
 */
public final class EventLog {
  private static final long STOP_CHECK_MILLIS = 200;

  private final Sequence sequence;
  private final LogWriter writer;
  private final Set<LogReader> waiting = ConcurrentHashMap.newKeySet();
  private volatile List<LogCursor> cursors = List.of();
  private volatile @Nullable Journal journal;

  /** No entry up to this number is still to come. */
  private volatile long complete;

  private KeyIndex index = new KeyIndex(cursors);

  private EventLog(Sequence sequence, LogWriter writer, long complete) {
    this.sequence = sequence;
    this.writer = writer;
    this.complete = complete;
  }

  /** Its entries get new numbers, so it is complete except during an append. */
  public static EventLog ofStream(Sequence sequence, LogWriter writer) {
    return new EventLog(sequence, writer, Long.MAX_VALUE);
  }

  /** Its entries get the numbers of their causes, so it is only as complete as its writer says. */
  public static EventLog ofView(Sequence sequence, LogWriter writer) {
    return new EventLog(sequence, writer, 0);
  }

  public Optional<Journal> journal() {
    return Optional.ofNullable(journal);
  }

  /** Keeps no later entry. The queries that read the journal fail. */
  public void dropJournal(SluiceException reason) {
    journal = null;
    List<LogCursor> holding = cursors.stream().filter(LogCursor::holds).toList();
    holding.forEach(this::remove);
    holding.forEach(cursor -> cursor.reader().fail(reason));
  }

  /** Keeps later entries in a journal, where it had none. */
  public void keepIn(Journal first) {
    journal = first;
  }

  /**
   * Follows the log from a position in its journal; with no hold, from the next entry, and then the
   * call must not overlap an append.
   */
  public LogCursor follow(LogReader reader, ScanReader scan, @Nullable Hold from) {
    return follow(reader, scan, from, CursorBounds.NONE);
  }

  public synchronized LogCursor follow(
      LogReader reader, ScanReader scan, @Nullable Hold from, CursorBounds bounds) {
    LogCursor cursor = new LogCursor(this, reader, scan, from, bounds);
    cursors = ImmutableList.<LogCursor>builder().addAll(cursors).add(cursor).build();
    return cursor;
  }

  public List<LogCursor> cursors() {
    return cursors;
  }

  public Stream<LogReader> readers() {
    return cursors.stream().map(LogCursor::reader).distinct();
  }

  /**
   * Adds a stream's entry.
   *
   * @param write numbers it, and puts it in the journal if there is one; or throws
   * @return the lowest CTI that a query which was left asleep waits for, or {@link
   *     Operator#NO_DEADLINE}
   */
  public long append(Supplier<Entry> write) {
    complete = sequence.last();
    try {
      return handOn(lastKept(), write.get());
    } finally {
      completeThrough(Long.MAX_VALUE);
    }
  }

  /** As {@link #append(Supplier)}, for several entries and readers that wait for no CTI. */
  public void appendAll(Supplier<List<Entry>> write) {
    complete = sequence.last();
    try {
      long previous = lastKept();
      for (Entry entry : write.get()) {
        handOn(previous, entry);
        previous = entry.number();
      }
    } finally {
      completeThrough(Long.MAX_VALUE);
    }
  }

  /** Adds the changes of a view that the entry with this number has caused. */
  public void append(long number, Arrival changes, long bytes) {
    Journal kept = journal;
    handOn(
        lastKept(),
        kept == null
            ? Entry.of(number, 0, changes, bytes)
            : kept.appendBehind(number, changes, bytes));
  }

  /** Says that no entry up to this number is still to come. */
  public void completeThrough(long number) {
    complete = number;
    if (!waiting.isEmpty()) {
      for (LogReader reader : List.copyOf(waiting)) {
        waiting.remove(reader);
        reader.wake();
      }
    }
  }

  /**
   * Whether all readers can take more. If not, the writer is resumed when that may have changed.
   */
  public boolean hasRoom() {
    for (LogCursor cursor : cursors) {
      if (!cursor.askForRoom()) {
        return false;
      }
    }
    return true;
  }

  /** As {@link #hasRoom}, of the readers for whom no journal keeps what they have not read. */
  public boolean hasRoomInFlight() {
    return cursors.stream().allMatch(cursor -> cursor.holds() || cursor.askForRoom());
  }

  public synchronized void awaitRoom() {
    try {
      while (!hasRoom()) {
        wait(STOP_CHECK_MILLIS);
        YieldPoint.current().pass();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(
          ErrorCode.QUERY_CANCELLED,
          "Nothing was inserted: the wait for busy queries was interrupted",
          e);
    }
  }

  /** Gives a cursor no later entry. It can still read those that it has. */
  public void remove(LogCursor cursor) {
    synchronized (this) {
      cursors = cursors.stream().filter(other -> !other.equals(cursor)).toList();
    }
    roomMade();
  }

  public LogWriter writer() {
    return writer;
  }

  /** If an entry up to this number may still come, the reader is woken when that has changed. */
  boolean isCompleteThrough(long number, LogReader reader) {
    if (complete < number) {
      waiting.add(reader);
      writer.catchUp();
    }
    return complete >= number;
  }

  void roomMade() {
    synchronized (this) {
      notifyAll();
    }
    writer.resume();
  }

  private long lastKept() {
    Journal kept = journal;
    return kept == null ? 0 : kept.head().end().after();
  }

  private long handOn(long previous, Entry entry) {
    List<LogCursor> all = cursors;
    if (!index.isOf(all)) {
      index = new KeyIndex(all);
    }
    int[][] picks = index.pick(entry.arrival());
    long wanted = Operator.NO_DEADLINE;
    for (int member = 0; member < picks.length; member++) {
      wanted = Math.min(wanted, all.get(member).offer(previous, entry, picks[member]));
    }
    return wanted;
  }
}
