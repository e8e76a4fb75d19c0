package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.support.Backoff;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.engine.scheduler.Workers;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The output of a standing query: the rows that wait to be written, in order. What has gathered
 * during one write is the next. A write is tried until it succeeds, holding no thread in between.
 */
final class Outbox implements DurableOutput {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final long CROWDED_BYTES = 4 << 20;
  private static final long BYTES_PER_ITEM = 256;

  private static final int MOST_HELD_BACK = 1000;
  private static final long SLOW_MILLIS = 10;

  /** An entry's rows that are stored all or none are so often in the heap meanwhile. */
  private static final int COPIES_IN_ONE_WRITE = 4;

  // What a row and each of its values take besides, while they are boxed and converted.
  private static final long BOXED_ROW_BYTES = 128;
  private static final long BOXED_VALUE_BYTES = 64;

  private sealed interface Item {
    default long bytes() {
      return BYTES_PER_ITEM;
    }
  }

  private record Sealed(TargetDelivery.Group rows, long bytes, long at) implements Item {}

  private record Failure(String reason, long entry) implements Item {}

  private record Action(Runnable action) implements Item {}

  private final ObjectName query;

  private final boolean isRepeatable;
  private final Workers workers;
  private final Runnable wake;
  private final Runnable checkpoint;
  private final Progress progress;
  private final Supplier<TargetDelivery> deliveries;
  private final SerialTask writer;
  private final Queue<Item> items = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong unwritten = new AtomicLong();

  /** How many of the items are no rows. The rows before those do not linger. */
  private final AtomicInteger others = new AtomicInteger();

  /** The row errors of the entry that the query works on. */
  private final Queue<String> unsealedErrors = new LinkedBlockingQueue<>();

  private final Queue<TargetWriter> outdated = new ConcurrentLinkedQueue<>();
  private volatile TargetWriter target;
  private volatile @Nullable Trouble trouble;
  private volatile long retryAt = Long.MIN_VALUE;
  private volatile boolean closed;

  /** Whether its last write kept a thread waiting for the outside. */
  private volatile boolean isSlow;

  /** Null until it is restored. */
  private volatile @Nullable TargetDelivery delivery;

  /** The last entry whose rows this run has written or left out. */
  private volatile long written = Long.MIN_VALUE;

  private volatile Written saved = Written.NOTHING;

  // Of the writer's task.
  private final Backoff pauses = new Backoff();
  private long lingersUntil = Long.MIN_VALUE;

  // Guarded by this.
  private final List<Failure> heldBack = new ArrayList<>();
  private long notHeldBack;
  private boolean paused;

  // Of the query's task.
  private List<Batch> unsealed = new ArrayList<>();
  private long unsealedBytes;
  private long unsealedBoxedBytes;
  private long lastWithRows = Long.MIN_VALUE;

  Outbox(
      DurableQuery run,
      CatalogEntry entry,
      Catalog catalog,
      TargetWriter target,
      Progress progress,
      Workers workers) {
    Durable definition = (Durable) entry.definition();
    Repeatability repeatability = Repeatability.of(definition, catalog);
    Consumer<String> refusals =
        reason ->
            run.query()
                .reportUnwritten(
                    "The " + definition.target().orElseThrow() + " refused a row: " + reason);
    this.query = entry.name();
    this.isRepeatable = definition.isRepeatable();
    this.target = target;
    this.progress = progress;
    this.workers = workers;
    this.wake = run::wake;
    this.checkpoint = run::saveInTime;
    this.deliveries =
        () ->
            new TargetDelivery(
                progress, definition.columns(), repeatability, run::storeClockChanges, refusals);
    this.writer = workers.serialSending(this::step, () -> isSlow);
  }

  /** Sends what is waiting, and all later rows, to another target. */
  void redirect(TargetWriter next) {
    TargetWriter old = target;
    target = next;
    outdated.add(old);
    retryNow();
  }

  /** Skips the entries that an earlier run has written. Called before this one is restored. */
  void goOnFrom(Outbox earlier) {
    if (isRepeatable) {
      progress.skipThrough(Math.max(earlier.written, earlier.saved.skipThrough()));
    }
  }

  /** The last entry that any run of the query has written rows of, or has skipped. */
  long givenThrough() {
    return Math.max(Math.max(written, progress.through()), saved.last());
  }

  @Override
  public void restore(Written restored, boolean anew) {
    saved = restored;
    if (anew) {
      progress.reset();
      if (restored.equals(Written.NOTHING)) {
        target.forgetEntries();
      }
    }
    delivery = deliveries.get();
    writer.wake();
  }

  @Override
  public void checkpointed() {
    requireNonNull(delivery).checkpointed();
  }

  @Override
  public Written written() {
    return new Written(saved.skipThrough(), Math.max(saved.last(), lastWithRows));
  }

  void retryNow() {
    retryAt = Long.MIN_VALUE;
    writer.wake();
  }

  @Override
  public void rows(Batch batch) {
    if (batch.size() > 0) {
      unsealed.add(batch);
      unwritten.addAndGet(batch.size());
      unsealedBytes += BYTES_PER_ITEM + batch.estimateBytes();
      unsealedBoxedBytes +=
          batch.size() * (BOXED_ROW_BYTES + BOXED_VALUE_BYTES * batch.rows().columns().size());
    }
  }

  @Override
  public void seal(long entry) {
    for (String reason; (reason = unsealedErrors.poll()) != null; ) {
      add(new Failure(reason, entry));
    }
    if (!unsealed.isEmpty()) {
      lastWithRows = Math.max(lastWithRows, entry);
      if (isSkipped(entry) || target.has(entry)) {
        unsealed.forEach(batch -> unwritten.addAndGet(-batch.size()));
      } else {
        add(
            new Sealed(
                new TargetDelivery.Group(entry, unsealed),
                unsealedBytes,
                WallClock.SYSTEM.monotonic()));
      }
      unsealed = new ArrayList<>();
      unsealedBytes = 0;
      unsealedBoxedBytes = 0;
    }
  }

  @Override
  public boolean isCrowded() {
    return bytes.get() > CROWDED_BYTES;
  }

  @Override
  public void afterRows(Runnable action) {
    add(new Action(action));
  }

  /** Rejected messages come whether or not the query runs, so of those only sys.errors has all. */
  @Override
  public void lost(Problem problem) {
    if (target.takesErrors()
        && problem.kind() != Problem.Kind.LATE
        && (problem.kind() == Problem.Kind.ROW_ERROR || !isCrowded())) {
      addOrHoldBack(problem);
    }
  }

  @Override
  public synchronized void setPaused(boolean newPaused) {
    paused = newPaused;
    if (!paused) {
      heldBack.forEach(this::add);
      heldBack.clear();
      if (notHeldBack > 0) {
        add(
            new Failure(
                notHeldBack
                    + " more messages were rejected while the query was paused; see sys.errors",
                TargetDelivery.NO_ENTRY));
        notHeldBack = 0;
      }
    }
  }

  @Override
  public long heldBytes() {
    TargetWriter current = target;
    return current.takesParts()
        ? unsealedBytes
        : COPIES_IN_ONE_WRITE * unsealedBytes + (current.takesBatches() ? 0 : unsealedBoxedBytes);
  }

  @Override
  public void dropHeld() {
    unsealed.clear();
  }

  @Override
  public long unwritten() {
    return unwritten.get();
  }

  @Override
  public Optional<Trouble> trouble() {
    return Optional.ofNullable(trouble);
  }

  @Override
  public void close(SluiceException reason) {
    closed = true;
    writer.wake();
  }

  /** Rows that the wall clock gives have the number of the last entry, or 0 before any. */
  private boolean isSkipped(long entry) {
    return isRepeatable ? entry <= saved.skipThrough() : entry > 0 && entry < saved.skipThrough();
  }

  /** A paused query writes nothing new, though its source goes on rejecting messages. */
  private synchronized void addOrHoldBack(Problem problem) {
    if (problem.kind() == Problem.Kind.ROW_ERROR
        || (!paused && unsealedErrors.size() < MOST_HELD_BACK)) {
      unsealedErrors.add(problem.toWarning());
      wake.run();
    } else if (!paused) {
      add(new Failure(problem.toWarning(), TargetDelivery.NO_ENTRY));
    } else if (heldBack.size() < MOST_HELD_BACK) {
      heldBack.add(new Failure(problem.toWarning(), TargetDelivery.NO_ENTRY));
    } else {
      notHeldBack++;
    }
  }

  private void add(Item item) {
    bytes.addAndGet(item.bytes());
    if (!(item instanceof Sealed)) {
      others.incrementAndGet();
    }
    items.add(item);
    writer.wake();
  }

  /**
   * Quick writes follow each other for a while, as a hand-over would cost more than one of them.
   */
  private boolean step() {
    long until = WallClock.SYSTEM.monotonic() + SLOW_MILLIS;
    if (!writeIfDue()) {
      return false;
    }
    boolean goesOn = true;
    while (goesOn && WallClock.SYSTEM.monotonic() < until) {
      goesOn = writeIfDue();
    }
    wake.run();
    return goesOn;
  }

  private boolean writeIfDue() {
    synchronized (progress.turn) {
      for (TargetWriter old; (old = outdated.poll()) != null; ) {
        old.close();
      }
      if (closed) {
        items.clear();
        target.close();
        return false;
      }
      TargetDelivery own = delivery;
      TargetWriter current = target;
      long began = WallClock.SYSTEM.monotonic();
      if (own == null
          || began < retryAt
          || (own.hasBegun() && (items.isEmpty() || lingers(current)))) {
        return false;
      }
      boolean waitsOutside =
          current instanceof SinkTargetWriter && !(items.peek() instanceof Action);
      boolean wasCrowded = isCrowded();
      try {
        progress.giveTurnTo(current);
        writeNext(own, current);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      } catch (RuntimeException | Error e) {
        // A new target gets its own first try.
        if (current.equals(target)) {
          failed(e);
        }
      }
      if (waitsOutside) {
        isSlow = WallClock.SYSTEM.monotonic() - began > SLOW_MILLIS;
      }
      if (wasCrowded && !isCrowded()) {
        wake.run();
      }
      return true;
    }
  }

  /** Whether the first rows wait for more to fill a write. If so it wakes when their time is up. */
  private boolean lingers(TargetWriter current) {
    if (!(items.element() instanceof Sealed first)
        || others.get() > 0
        || isCrowded()
        || unwritten.get() >= current.rowsPerWrite().orElse(Integer.MAX_VALUE)) {
      return false;
    }
    long until = first.at + current.linger().toMillis();
    long left = until - WallClock.SYSTEM.monotonic();
    if (left > 0 && until != lingersUntil) {
      lingersUntil = until;
      var unused = workers.after(left + 1, writer::wake);
    }
    return left > 0;
  }

  private void writeNext(TargetDelivery own, TargetWriter current) throws InterruptedException {
    if (!own.hasBegun()) {
      own.begin(current);
    } else if (items.element() instanceof Action next) {
      next.action.run();
      removeFirst();
      return;
    } else if (items.element() instanceof Failure next) {
      own.writeError(next.reason, next.entry, current);
      removeFirst();
    } else {
      TargetDelivery.Done done = own.write(firstGroups(), current);
      for (int left = done.groups(); left > 0; left--) {
        written = ((Sealed) removeFirst()).rows.entry;
      }
      unwritten.addAndGet(-done.rows());
      if (own.wantsCheckpoint()) {
        checkpoint.run();
      }
    }
    recovered();
  }

  private Iterator<TargetDelivery.Group> firstGroups() {
    return items.stream()
        .takeWhile(Sealed.class::isInstance)
        .map(item -> ((Sealed) item).rows)
        .iterator();
  }

  private Item removeFirst() {
    Item item = items.remove();
    bytes.addAndGet(-item.bytes());
    if (!(item instanceof Sealed)) {
      others.decrementAndGet();
    }
    return item;
  }

  private void recovered() {
    if (trouble != null) {
      LOG.warn("The {} writes again", query);
    }
    trouble = null;
    pauses.reset();
  }

  private void failed(Throwable thrown) {
    boolean retried =
        thrown instanceof SluiceException known
            && (known.code() == ErrorCode.SOURCE_UNAVAILABLE
                || known.code() == ErrorCode.STORAGE_FAILED);
    String cause = thrown instanceof SluiceException ? thrown.getMessage() : thrown.toString();
    Trouble before = trouble;
    Trouble now =
        new Trouble(
            retried
                ? "It waits for its sink and will reconnect: " + cause
                : "Its sink refuses its rows; mend that and run RESUME QUERY: " + cause,
            retried);
    trouble = now;
    // A target that is dropped or replaced takes its query with it.
    boolean ends =
        closed
            || (thrown instanceof SluiceException known
                && known.code() == ErrorCode.STREAM_DROPPED);
    if (!ends && (before == null || before.retried() != retried)) {
      LOG.warn("The {} cannot write. {}", query, now.reason());
    }
    retryAt = retried ? WallClock.SYSTEM.monotonic() + pauses.nextMillis() : Long.MAX_VALUE;
    if (retried) {
      var unused = workers.after(retryAt - WallClock.SYSTEM.monotonic(), this::retryNow);
    }
  }
}
