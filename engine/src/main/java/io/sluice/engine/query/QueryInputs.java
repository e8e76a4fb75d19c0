package io.sluice.engine.query;

import static java.util.Objects.requireNonNull;

import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Sequence;
import io.sluice.engine.journal.Signal;
import io.sluice.engine.log.LogCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The cursors of one query. It takes the entries of all in their one order, so a replay interleaves
 * the streams as they were. Called from the query's task, except where it says.
 */
final class QueryInputs {
  private final Sequence sequence;
  private final boolean hasClient;
  private final List<LogCursor> cursors = new CopyOnWriteArrayList<>();
  private LogCursor[] looked = {};
  private long next;
  private long worked;

  /** The entry that is being worked counts as unread, also if it has only a CTI. */
  private volatile boolean working;

  private List<ScannedEntry> inHand = List.of();

  /**
   * A query with no client outlives the ends of its streams, and waits for any entry that may still
   * come before the next, so that it takes the same order again after a crash.
   */
  QueryInputs(Sequence sequence, boolean hasClient) {
    this.sequence = sequence;
    this.hasClient = hasClient;
  }

  /** A live list, safe on any thread. */
  List<LogCursor> cursors() {
    return cursors;
  }

  /** Safe on any thread. It adds in the order in which events move, so as to miss none. */
  long backlog() {
    return cursors.stream().mapToLong(cursor -> cursor.writer().backlog() + cursor.backlog()).sum()
        + (working ? 1 : 0);
  }

  /** As {@link LogCursor#heldBytes}. Safe on any thread. */
  long heldBytes() {
    long bytes = 0;
    for (LogCursor cursor : cursors) {
      bytes += cursor.heldBytes();
    }
    return bytes;
  }

  /** The number of the next entry, or {@code Long.MAX_VALUE} if there is none. */
  long look() {
    // An entry numbered during the search may have overtaken one in a log that was searched.
    for (long last = sequence.last(); ; last = sequence.last()) {
      next = Long.MAX_VALUE;
      looked = cursors.toArray(LogCursor[]::new);
      for (LogCursor cursor : looked) {
        Entry entry = cursor.peek();
        next = entry == null ? next : Math.min(next, entry.number());
      }
      if (next <= last || next == Long.MAX_VALUE) {
        return next;
      }
    }
  }

  /** Whether the entry that {@link #look} found must wait for another log. */
  boolean isBlocked(QueryScheduler.Worker worker) {
    if (next != Long.MAX_VALUE && looked.length > 1) {
      boolean strict = !hasClient || Arrays.stream(looked).anyMatch(QueryInputs::isOfTable);
      for (LogCursor cursor : looked) {
        // A log hands an entry to its cursors one by one, so a client waits for that too. And a
        // view that was silent may be about to say otherwise.
        if (!isNext(cursor.peek())
            && (strict || sharesLogWithNext(cursor) || worker.isSilent(cursor))
            && !cursor.hasPassed(isOfTable(cursor) ? next - 1 : next)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether no entry up to this number is left. If one may still come, the query will be woken. */
  boolean havePassed(long number) {
    return cursors.stream().allMatch(cursor -> cursor.hasPassed(number));
  }

  long worked() {
    return worked;
  }

  /** Whether the entry that {@link #look} found was there when the query began. */
  boolean isReplaying() {
    return cursors.stream().anyMatch(cursor -> cursor.isPast(next) && isNext(cursor.peek()));
  }

  /** As {@link ScannedEntry#message}, for the entry that is being worked through. */
  Optional<Supplier<String>> message(long[] starts, int row) {
    return inHand.stream().flatMap(scan -> scan.message(starts, row).stream()).findFirst();
  }

  /**
   * Works through the entry that {@link #look} found, in each log that has it. Its events meet no
   * change of their own number, so the tables of temporal joins are left for a later call, by when
   * any lookup has answered.
   */
  void work(QueryScheduler.Worker worker) {
    worked = next;
    working = true;
    List<ScannedEntry> scans = new ArrayList<>(looked.length);
    boolean hasEvents = false;
    for (LogCursor cursor : looked) {
      hasEvents |= !isOfTable(cursor) && isNext(cursor.peek());
    }
    for (LogCursor cursor : looked) {
      Entry entry = cursor.peek();
      if (isNext(entry) && !(hasEvents && isOfTable(cursor))) {
        Arrival arrival = requireNonNull(entry).arrival();
        worker.hear(cursor, arrival);
        cursor.take();
        scans.add(new ScannedEntry(cursor, arrival));
      }
    }
    inHand = scans;
    ScannedEntry.giveInStep(scans, worker);
    for (ScannedEntry scan : scans) {
      scan.giveRest(worker);
      if (scan.arrival.ends()
          && !(hasClient
              && (scan.cursor.isPast(worked) || scan.arrival.signal() == Signal.RESET))) {
        end(scan.cursor, worker);
      }
    }
    inHand = List.of();
    working = false;
  }

  /** A client that reads a view's rows as they enter and leave goes on, as the view does. */
  void end(LogCursor cursor, QueryScheduler.Worker worker) {
    if (!hasClient) {
      worker.finish(cursor);
    } else if (!cursor.scan().input().scan().stream().isRelation()) {
      cursor.close();
      worker.finish(cursor);
    }
  }

  static boolean isOfTable(LogCursor cursor) {
    return cursor.scan().input().scan().stream().isAsOf();
  }

  private boolean sharesLogWithNext(LogCursor cursor) {
    return Arrays.stream(looked)
        .anyMatch(other -> other.writer().equals(cursor.writer()) && isNext(other.peek()));
  }

  private boolean isNext(@Nullable Entry entry) {
    return entry != null && entry.number() == next;
  }
}
