package io.sluice.engine.query;

import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.ArrivalReader;
import io.sluice.engine.ingest.Follower;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Tap;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogCursor;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.journal.Sequence;
import io.sluice.planner.plan.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The scans of one query that read from logs. It takes the entries of all in their one order, so a
 * replay interleaves the streams as they were. Called from the query's task, except where it says.
 */
final class Followings {
  /** How far behind its best a query may fall before its streams wait for it. */
  private static final long MOST_LAG = 1 << 16;

  private static final long MOST_LAG_IN_TIGHT_MEMORY = 1 << 10;

  /** One scan and its place. */
  private static final class Following implements Tap {
    private final Pipeline.Input input;
    private final History history;
    private final LogCursor cursor;
    private final ArrivalReader reader;
    private final Follower follower;

    /** Entries up to this one were there when the query began. */
    private final long past;

    private volatile long allowedLag = Long.MAX_VALUE;

    Following(
        Pipeline.Input input,
        History history,
        LogCursor cursor,
        ArrivalReader reader,
        Follower follower) {
      this.input = input;
      this.history = history;
      this.cursor = cursor;
      this.reader = reader;
      this.follower = follower;
      this.past = cursor.log().head().end().after();
    }

    @Override
    public Pipeline.Input input() {
      return input;
    }

    @Override
    public BaseStream stream() {
      return history.stream();
    }

    /** While it is behind, the log may hold that CTI already. */
    @Override
    public void wakeAt(long cti) {
      if (cursor.peek() == null) {
        history.wakeAt(cti);
      }
    }

    @Override
    public Optional<String> slowestPartition() {
      return history.slowestPartition();
    }

    @Override
    public void resume() {
      history.resume();
    }

    @Override
    public void close() {
      history.unfollow(follower);
      cursor.close();
    }
  }

  private final Sequence sequence;
  private final Runnable wake;
  private final boolean outlivesEnds;
  private final List<Following> all = new CopyOnWriteArrayList<>();
  private final Set<Following> ended = ConcurrentHashMap.newKeySet();
  private long next;
  private long complete;
  private long worked;

  /** The entry that is being worked counts as unread, also if it has only a CTI. */
  private volatile boolean working;

  /** A query that does not outlive the end of a stream passes over the ends in its past. */
  Followings(Sequence sequence, Runnable wake, boolean outlivesEnds) {
    this.sequence = sequence;
    this.wake = wake;
    this.outlivesEnds = outlivesEnds;
  }

  Tap add(
      Pipeline.Input input,
      History history,
      LogCursor cursor,
      ArrivalReader reader,
      Follower follower) {
    Following following = new Following(input, history, cursor, reader, follower);
    all.add(following);
    return following;
  }

  List<History> histories() {
    return all.stream().map(following -> following.history).toList();
  }

  List<LogCursor> copyCursors() {
    return all.stream()
        .map(following -> following.cursor.log().read(following.cursor.place()).orElseThrow())
        .toList();
  }

  /**
   * Whether the log may grow. Safe on any thread. A query that starts far behind may stay so, as
   * long as it gains.
   *
   * @param prompt whether somebody waits for the query's rows
   */
  boolean keepUp(Journal log, boolean prompt) {
    for (Following following : all) {
      long lag =
          following.cursor.log().equals(log) && !ended.contains(following)
              ? following.cursor.lag()
              : 0;
      if ((prompt && lag > following.allowedLag)
          || (lag > MOST_LAG_IN_TIGHT_MEMORY && log.isShortOfMemory())) {
        return false;
      }
    }
    return true;
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  List<LogPosition> places() {
    return all.stream().map(following -> following.cursor.place()).toList();
  }

  /** Safe on any thread. */
  long lag() {
    return all.stream()
            .filter(following -> !ended.contains(following))
            .mapToLong(
                following -> Math.max(following.cursor.lag(), following.cursor.isAtEnd() ? 0 : 1))
            .sum()
        + (working ? 1 : 0);
  }

  /** Looks for the next entry, and says whether there is one. */
  boolean look() {
    long settled = sequence.settled();
    next = Long.MAX_VALUE;
    for (Following following : all) {
      Entry entry = ended.contains(following) ? null : following.cursor.peek();
      next = entry == null ? next : Math.min(next, entry.number());
    }
    complete = Math.min(settled, next - 1);
    if (next > settled && next != Long.MAX_VALUE) {
      sequence.whenSettled(next, wake);
    }
    return next <= settled;
  }

  /** As of the last {@link #look}, no entry up to this number is left. */
  long complete() {
    return complete;
  }

  long worked() {
    return worked;
  }

  /** Whether the entry that {@link #look} found was there when the query began. */
  boolean isReplaying() {
    return all.stream()
        .anyMatch(
            following ->
                following.cursor.place().after() < following.past && next <= following.past);
  }

  /** While a query waits for something outside, it falls behind through no fault of its own. */
  void excuseLag() {
    all.forEach(following -> following.allowedLag = Long.MAX_VALUE);
  }

  /** Works through the entry that {@link #look} found. */
  void work(Agenda.Worker worker) {
    worked = next;
    working = true;
    for (Following following : all) {
      Entry entry = ended.contains(following) ? null : following.cursor.peek();
      if (entry == null || entry.number() != worked) {
        continue;
      }
      Arrival arrival = following.cursor.take();
      worker.process(following, following.reader.read(arrival), arrival.cti());
      if (arrival.ends() && (outlivesEnds || worked > following.past)) {
        if (!outlivesEnds) {
          ended.add(following);
          following.close();
        }
        worker.finish(following);
      }
      following.allowedLag = Math.min(following.allowedLag, following.cursor.lag() + MOST_LAG);
      following.resume();
    }
    working = false;
  }
}
