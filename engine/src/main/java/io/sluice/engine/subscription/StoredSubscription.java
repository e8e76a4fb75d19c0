package io.sluice.engine.subscription;

import com.google.common.collect.Lists;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.api.ReadPosition;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.JointAppend;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.journal.Signal;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.log.CursorBounds;
import io.sluice.engine.log.EventLog;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.log.LogReader;
import io.sluice.engine.log.LogWriter;
import io.sluice.engine.log.ScanReader;
import io.sluice.planner.parser.SqlNames;
import io.sluice.planner.plan.ScanColumn;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one subscription, in a journal whose count of events is their position. The journal's
 * head also has what is acknowledged, and the last entry of the query's inputs whose rows it has.
 * So the query writes each row once, and no reader sees one before it is stored.
 *
 * <p>Its own lock is held for each change of the journal, and so for the disk, and while a reader
 * takes its place. No query's task takes it.
 */
public final class StoredSubscription implements LogWriter {
  // The keys of the journal's offsets.
  private static final String ACKNOWLEDGED = "acknowledged";
  private static final String WRITTEN = "written";
  private static final String RUNS = "runs";

  private final ObjectName name;
  private final Journals journals;
  private final Journal journal;
  private final EventLog log;

  private final Runs runs;
  private final String storedRuns;

  /** The cursors whose readers know that no rows come for now. */
  private final Set<LogCursor> warned = ConcurrentHashMap.newKeySet();

  private volatile Producer producer = Producer.NONE;

  /** With the position. Empty until its definition works. */
  private List<Field> columns = List.of();

  private boolean closed;

  /** How many rows RETAIN had passed at the last sweep, which alone uses it. */
  private long expired;

  StoredSubscription(ObjectName name, Journal journal, Journals journals) {
    this.name = name;
    this.journals = journals;
    this.journal = journal;

    this.log = EventLog.ofStream(journals.sequence(), this);
    this.runs = Runs.after(journal.head().offsets().getOrDefault(RUNS, ""), last());
    this.storedRuns = runs.encode();
    log.keepIn(journal);
    journal.release(acknowledged());
  }

  /** The position of its newest row, or 0. */
  public long last() {
    return journal.head().end().event();
  }

  public long acknowledged() {
    return offset(ACKNOWLEDGED, 0);
  }

  public void setProducer(Producer running) {
    producer = running;
  }

  /** As {@link Producer#awaitWritten}. */
  public void awaitWritten() {
    producer.awaitWritten();
  }

  /** Whether it has the rows of this entry of its query's inputs. */
  public boolean has(long entry) {
    return entry <= offset(WRITTEN, Long.MIN_VALUE);
  }

  /** For a query that has no place in any of the inputs whose entries have been counted. */
  public synchronized void forgetEntries() {
    if (has(Long.MIN_VALUE + 1)) {
      store(WRITTEN, Long.MIN_VALUE);
    }
  }

  /**
   * Numbers and stores rows, all or none. They are the last that the entries up to a number give.
   */
  public synchronized void append(List<Field> given, List<Rows> parts, long entry) {
    if (closed || !given.equals(columns.subList(1, columns.size()))) {
      throw replaced();
    }
    List<Arrival> arrivals = Numbering.of(columns, parts, last(), journal.clock().millis());
    log.appendAll(() -> journal.appendAll(arrivals, offsets(WRITTEN, entry)));
  }

  /** Throws if it has no row at that position yet. */
  void requireReached(long position) {
    if (position > last()) {
      awaitWritten();
    }
    if (position > last()) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "The %s cannot be acknowledged to %d, as its last position is %d"
              .formatted(name, position, last()));
    }
  }

  /** Lets the rows up to a position go, which it has reached. That is stored when this returns. */
  synchronized void acknowledge(long position) {
    if (!closed && position > acknowledged()) {
      store(ACKNOWLEDGED, position);
      journal.release(position);
    }
  }

  /** As the other, in one write with a commit's entries. */
  synchronized void acknowledge(long position, JointAppend entries, Runnable write) {
    if (!closed && position > acknowledged()) {
      entries.addOffsets(journal, offsets(ACKNOWLEDGED, position));
    }
    write.run();
    journal.release(acknowledged());
  }

  /** Of a slice that {@link #slice} gave. It may read from the disk. */
  public Unacknowledged unacknowledged(Slice kept) {
    long acknowledged = acknowledged();
    return new Unacknowledged(
        acknowledged,
        kept,
        kept.firstEvent() > acknowledged
            ? Optional.of(lost(acknowledged, kept.firstEvent()))
            : Optional.empty());
  }

  /** The rows that are kept and not acknowledged. Does not wait for the disk. */
  public Slice slice() {
    // A commit shows its acknowledgement with its other writes, and releases the rows only later.
    journal.release(acknowledged());
    return journal.slice();
  }

  /** How many rows are kept and not acknowledged. */
  public long size() {
    return journal.size();
  }

  /** How many of those another retention would not keep. */
  public long sizeBeyond(Retention other) {
    if (other.covers(journal.retention())) {
      return 0;
    }
    awaitWritten();
    synchronized (this) {
      return Math.max(0, size() - journal.sizeUnder(other));
    }
  }

  /** Whether each row that is not acknowledged could be read with these columns. */
  public boolean fits(List<Field> next) {
    awaitWritten();
    return lastRowFits(next);
  }

  private synchronized boolean lastRowFits(List<Field> next) {
    return size() == 0
        || begins(
            next,
            Lists.transform(
                journal.page(journal.head().end().after() - 1).get(0).arrival().columns(),
                ScanColumn::field));
  }

  @Override
  public void resume() {
    // It waits for no reader.
  }

  @Override
  public SluiceException explainLoss(long event, SluiceException error) {
    return lost(event, Math.max(event + 1, journal.firstEventUnder(Retention.ALL)));
  }

  /** As {@link SystemTables#SUBSCRIPTIONS} has it. */
  List<@Nullable Object> status() {
    // In this order, rows that are acknowledged meanwhile do not count as dropped.
    long passed = gone();
    long acknowledged = acknowledged();
    long gone = Math.max(acknowledged, passed);
    long last = last();
    return Arrays.asList(
        name.name(),
        last,
        acknowledged,
        gone < last ? (Object) (gone + 1) : null,
        last - gone,
        gone - acknowledged,
        log.readers().count());
  }

  /** Names these rows for a reader that is to go on later. */
  String identity() {
    return runs.current();
  }

  /** Ends the readers that could not read the rows to come. */
  synchronized void define(List<Field> next, Retention retention) {
    journal.retain(retention);
    if (!next.isEmpty()) {
      columns = next;
      log.cursors().stream()
          .filter(cursor -> !begins(next, cursor.scan().input().scan().stream().columns()))
          .forEach(cursor -> end(cursor, unused -> replaced()));
    }
  }

  /**
   * Lets a scan read after a position, or else after the acknowledged rows. Throws if it would miss
   * a row.
   */
  synchronized LogCursor follow(
      LogReader reader, ScanReader scan, OptionalLong asked, CursorBounds bounds) {
    long after = asked.orElseGet(this::acknowledged);
    long gone = Math.max(acknowledged(), gone());
    if (after < gone && after < bounds.endEvent()) {
      throw lost(after, gone);
    }
    return followAfter(Math.max(after, gone), reader, scan, bounds);
  }

  /** Lets a scan go on where one has stopped, also among acknowledged rows that are still here. */
  synchronized LogCursor resume(
      LogReader reader, ScanReader scan, ReadPosition from, CursorBounds bounds) {
    long after = from.position();
    if (!runs.continues(from.subscription(), after)) {
      throw new SluiceException(
          ErrorCode.STREAM_DROPPED,
          "The result cannot go on after position %d, as the %s is no longer the one that gave that row: it was created anew, restored from a backup, or had no data directory. Its last position is %d; run the query again"
              .formatted(after, name, last()));
    }
    return followAfter(after >= bounds.endEvent() ? last() : after, reader, scan, bounds);
  }

  /**
   * Ends the readers that are due a row which RETAIN had passed by the last call, so that none
   * keeps rows for ever and a short RETAIN ends none that keeps up. Called by one thread at a time.
   */
  void sweep() {
    List<LogCursor> cursors = log.cursors();
    journal.release(acknowledged());
    long now = cursors.isEmpty() ? expired : gone();
    for (LogCursor cursor : cursors) {
      if (cursor.position().event() < Math.min(expired, now) && cursor.wantsMore()) {
        end(cursor, position -> lost(position, Math.max(position + 1, now)));
      }
    }
    expired = now;
    Optional<String> problem = producer.problem();
    warned.removeIf(cursor -> !cursor.isOpen() || (problem.isEmpty() && cursors.contains(cursor)));
    problem.ifPresent(reason -> cursors.forEach(cursor -> warn(cursor, reason)));
  }

  synchronized void close() {
    closed = true;
    log.cursors()
        .forEach(
            cursor ->
                end(
                    cursor,
                    unused ->
                        new SluiceException(
                            ErrorCode.STREAM_DROPPED, "The " + name + " was dropped")));
    journals.close(journal);
  }

  private LogCursor followAfter(
      long after, LogReader reader, ScanReader scan, CursorBounds bounds) {
    if (closed || !begins(columns, scan.input().scan().stream().columns())) {
      throw replaced();
    }
    if (after > last()) {
      throw new SluiceException(
          ErrorCode.HISTORY_LOST,
          "The %s cannot be read after position %d, as its last position is %d. That position is of another subscription, or of an earlier one of this name; read with no condition on _position to begin with what is not acknowledged"
              .formatted(name, after, last()));
    }
    storeRun();
    Hold hold =
        journal
            .holdFrom(after)
            .orElseThrow(() -> lost(after, Math.max(after + 1, Math.max(acknowledged(), gone()))));
    LogCursor cursor = log.follow(reader, scan, hold, bounds);
    if (!cursor.wantsMore()) {
      cursor.queue(Arrival.ofCti(journal.clock().millis(), TimeGate.NO_CTI, Signal.END));
    }
    producer.problem().ifPresent(reason -> warn(cursor, reason));
    return cursor;
  }

  private void storeRun() {
    if (!storedRuns.equals(journal.head().offsets().get(RUNS))) {
      try {
        store(ACKNOWLEDGED, acknowledged());
      } catch (SluiceException diskFull) {
        // Its rows must stay readable. A reader is then refused if it goes on after a restart.
      }
    }
  }

  /** How many rows RETAIN or want of memory has passed, and perhaps some acknowledged ones. */
  private long gone() {
    return journal.firstEventUnder(journal.retention());
  }

  private SluiceException lost(long after, long through) {
    String cause;
    if (journal.lacks(Long.MAX_VALUE, false) && through > acknowledged()) {
      cause =
          "dropped, as the history in memory passed "
              + journals.describeLimit()
              + "; a data directory has room for more";
    } else if (through > acknowledged()) {
      cause = "dropped, as its RETAIN keeps only " + journal.retention();
    } else {
      cause = "acknowledged and let go";
    }
    return new SluiceException(
        ErrorCode.HISTORY_LOST,
        "The %s no longer has %s: %s %s. To go on without %s, %s"
            .formatted(
                name,
                through == after + 1
                    ? "the row at position " + through
                    : "the rows at positions %d to %d".formatted(after + 1, through),
                through == after + 1 ? "it was" : "they were",
                cause,
                through == after + 1 ? "it" : "them",
                (through > acknowledged()
                        ? "run ACKNOWLEDGE %s TO %d, or "
                            .formatted(SqlNames.quote(name.name()), through)
                        : "")
                    + "read WHERE _position > "
                    + through));
  }

  private SluiceException replaced() {
    return new SluiceException(ErrorCode.STREAM_DROPPED, "The " + name + " was replaced");
  }

  private void warn(LogCursor cursor, String problem) {
    if (warned.add(cursor)) {
      cursor.reader().warn("The " + name + " gets no new rows for now. " + problem);
    }
  }

  private long offset(String key, long absent) {
    String stored = journal.head().offsets().get(key);
    return stored == null ? absent : Long.parseLong(stored);
  }

  private Map<String, String> offsets(String key, long value) {
    return Map.of(key, String.valueOf(value), RUNS, storedRuns);
  }

  private void store(String key, long value) {
    journal.appendOffsets(offsets(key, value));
  }

  /** The error is made of the last position that the reader has taken. */
  private static void end(LogCursor cursor, LongFunction<SluiceException> error) {
    cursor.close();
    cursor.reader().fail(error.apply(cursor.position().event()));
  }

  private static boolean begins(List<Field> columns, List<Field> first) {
    return Collections.indexOfSubList(columns, first) == 0;
  }
}
