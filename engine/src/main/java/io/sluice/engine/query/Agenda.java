package io.sluice.engine.query;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.ingest.Tap;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Sequence;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What a query has yet to do, and which of that comes next: what feeds and views have put in its
 * mailbox, the entries of the logs that it follows, and the answers of its lookup tables.
 */
final class Agenda {
  /** Only {@code sys.errors}, which cannot wait, or a stalled query builds up so much. */
  private static final long LARGEST_BACKLOG =
      Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** The query's operators. Called on its task. */
  interface Worker {
    void process(Tap from, @Nullable Batch batch, long cti);

    void finish(Tap from);

    /** Called when a lookup table's answer has been taken. */
    void afterWork();

    /** Called when it has caught up with its logs. */
    void idle();
  }

  /** When a query waits for its reader. Otherwise a reader that falls behind is failed. */
  enum Patience {
    /** It reads files alone, which can wait for ever. */
    ALWAYS,
    /** While it replays history or takes the rows that a view had. */
    FOR_THE_PAST,
    /** It has no client, and its journals keep what it has not read. */
    FOR_ITS_OUTLET
  }

  private final ResultSink sink;
  private final QuerySupervisor steward;
  private final QueryLookups lookups;
  private final Sequence sequence;
  private final Patience patience;
  private final Worker worker;
  private final Runnable wake;
  private final List<Tap> taps = new CopyOnWriteArrayList<>();
  private final List<Views.Watch> watches = new CopyOnWriteArrayList<>();
  private final Mailbox mailbox = new Mailbox(this::resumeInputs);
  private final Followings followings;
  private final AtomicLong rowsWaiting = new AtomicLong();
  private volatile boolean stalled;
  private volatile boolean closed;

  // Of the task.
  private boolean begun;
  private boolean mailboxFirst;
  private Iterator<Runnable> past = Collections.emptyIterator();
  private @Nullable SluiceException doom;
  private long doomedAfter;

  Agenda(
      ResultSink sink,
      QuerySupervisor steward,
      QueryLookups lookups,
      Sequence sequence,
      Patience patience,
      Worker worker,
      Runnable wake) {
    this.sink = sink;
    this.steward = steward;
    this.lookups = lookups;
    this.sequence = sequence;
    this.patience = patience;
    this.worker = worker;
    this.wake = wake;
    this.followings = new Followings(sequence, wake, patience == Patience.FOR_ITS_OUTLET);
  }

  Followings followings() {
    return followings;
  }

  /** A live view. */
  List<Tap> taps() {
    return taps;
  }

  void attach(Tap tap) {
    taps.add(tap);
    if (closed) {
      tap.close();
    }
    // Events may have come, and room been made, before this tap was there to be told.
    tap.resume();
  }

  void attach(Views.Watch watch) {
    watches.add(watch);
    if (closed) {
      watch.close();
    }
    watch.resume();
  }

  /** No log is read before this work is done. */
  void begin(Runnable work) {
    add(
        () -> {
          begun = true;
          work.run();
        });
  }

  void add(Runnable work) {
    mailbox.add(work, 0);
    wake.run();
  }

  /** Adds the work on some events, unless far too much is waiting. */
  boolean offer(Runnable work, int rows, long bytes) {
    if (mailbox.backlogBytes() >= LARGEST_BACKLOG) {
      return false;
    }
    rowsWaiting.addAndGet(rows);
    mailbox.add(
        () -> {
          work.run();
          rowsWaiting.addAndGet(-rows);
        },
        bytes);
    wake.run();
    return true;
  }

  /** Adds work that is done at the pace of the reader, before anything that is added later. */
  void addPast(Iterator<Runnable> work) {
    add(() -> past = work);
  }

  /** Makes the query throw once it has worked through the events so far. */
  void failAfterEvents(SluiceException error) {
    taps.forEach(Tap::catchUp);
    long cut = sequence.settled();
    add(
        () -> {
          if (followings.isEmpty()) {
            throw error;
          }
          doomedAfter = doom == null ? cut : doomedAfter;
          doom = doom == null ? error : doom;
        });
  }

  /** Adds in the order in which events move, so that none is missed on its way. */
  long backlog() {
    return rowsWaiting.get()
        + followings.lag()
        + (lookups.areWaiting() ? 1 : 0)
        + steward.unwritten();
  }

  boolean hasRoom() {
    return mailbox.hasRoom();
  }

  void awaitRoom() {
    mailbox.awaitRoom();
  }

  /** As {@link Followings#keepUp}. */
  boolean keepsUp(Journal log, boolean prompt) {
    return stalled || followings.keepUp(log, prompt);
  }

  void close() {
    closed = true;
    mailbox.close();
    taps.forEach(Tap::close);
    watches.forEach(Views.Watch::close);
  }

  /** Does the next thing, and says whether there was any. */
  boolean workOnce() {
    if (lookups.areWaiting()) {
      Runnable answer = lookups.nextAnswer();
      setStalled(answer == null && lookups.areSlow() && patience != Patience.ALWAYS);
      if (answer != null) {
        answer.run();
        worker.afterWork();
      }
      return answer != null;
    }
    if (past.hasNext()) {
      boolean crowded = sink.isCrowded();
      setStalled(crowded);
      if (!crowded) {
        past.next().run();
      }
      return !crowded;
    }
    if (followings.isEmpty() || !begun) {
      return workMailbox();
    }
    mailboxFirst = !mailboxFirst;
    return mailboxFirst ? workMailbox() || workLogs() : workLogs() || workMailbox();
  }

  private boolean workMailbox() {
    Runnable work = patience == Patience.ALWAYS && sink.isCrowded() ? null : mailbox.poll();
    if (work != null) {
      work.run();
    }
    return work != null;
  }

  private boolean workLogs() {
    boolean hasEntry = followings.look();
    steward.reached(followings.worked(), followings.complete());
    boolean hasClient = patience != Patience.FOR_ITS_OUTLET;
    boolean held =
        steward.isPaused() || (sink.isCrowded() && (!hasClient || followings.isReplaying()));
    if (doom != null && (held || followings.complete() >= doomedAfter)) {
      throw doom;
    }
    setStalled(held && (hasClient || steward.isPaused() || steward.isWaiting()));
    if (hasEntry && !held) {
      followings.work(worker);
    } else if (!held) {
      worker.idle();
    }
    return hasEntry && !held;
  }

  /** A query that waits for something outside does not hold its streams back. */
  private void setStalled(boolean isStalled) {
    if (stalled != isStalled) {
      stalled = isStalled;
      followings.excuseLag();
      mailbox.setStalled(isStalled);
      resumeInputs();
    }
  }

  private void resumeInputs() {
    taps.forEach(Tap::resume);
    watches.forEach(Views.Watch::resume);
  }
}
