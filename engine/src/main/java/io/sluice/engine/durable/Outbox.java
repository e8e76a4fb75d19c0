package io.sluice.engine.durable;

import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.support.Backoff;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.engine.scheduler.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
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
  private static final int ROWS_PER_WRITE = 8192;
  private static final int MOST_HELD_BACK = 1000;

  private sealed interface Item {
    default long bytes() {
      return BYTES_PER_ITEM;
    }
  }

  private record Group(List<Batch> batches, long entry, long bytes) implements Item {}

  private record Failure(String reason) implements Item {}

  private record Action(Runnable action) implements Item {}

  private final ObjectName query;
  private final List<Field> columns;
  private final boolean isRepeatable;
  private final Workers workers;
  private final Runnable wake;
  private final Runnable beforeWrite;
  private final Consumer<String> refusals;
  private final SerialTask writer;
  private final Queue<Item> items = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong unwritten = new AtomicLong();
  private final Queue<TargetWriter> outdated = new ConcurrentLinkedQueue<>();
  private volatile TargetWriter target;
  private volatile @Nullable Trouble trouble;
  private volatile long retryAt = Long.MIN_VALUE;
  private volatile boolean closed;

  /** The last entry whose rows an earlier run of the query has written, and the last of any run. */
  private volatile long writtenBefore = Long.MIN_VALUE;

  private volatile long written = Long.MIN_VALUE;
  private volatile Written saved = Written.NOTHING;

  private final Backoff pauses = new Backoff();

  // Guarded by this.
  private final List<Failure> heldBack = new ArrayList<>();
  private long notHeldBack;
  private boolean paused;

  // Of the query's task.
  private List<Batch> unsealed = new ArrayList<>();
  private long unsealedBytes;
  private long lastWithRows = Long.MIN_VALUE;

  /** Each row that the target can never take is told to {@code refusals}. */
  Outbox(
      ObjectName query,
      Durable definition,
      TargetWriter target,
      Workers workers,
      Runnable wake,
      Runnable beforeWrite,
      Consumer<String> refusals) {
    this.query = query;
    this.columns = definition.columns();
    this.isRepeatable = definition.isRepeatable();
    this.target = target;
    this.workers = workers;
    this.wake = wake;
    this.beforeWrite = beforeWrite;
    this.refusals = refusals;
    this.writer = workers.serialSending(this::step);
  }

  /** Sends what is waiting, and all later rows, to another target. */
  void redirect(TargetWriter next) {
    TargetWriter old = target;
    target = next;
    outdated.add(old);
    retryNow();
  }

  /** Skips the rows that an earlier run has written. Called before this one gives any. */
  void goOnFrom(Outbox earlier) {
    writtenBefore =
        isRepeatable ? Math.max(earlier.written, earlier.saved.skipThrough()) : Long.MIN_VALUE;
    written = writtenBefore;
  }

  /** The last entry that any run of the query has written rows of, or has skipped. */
  long givenThrough() {
    return Math.max(written, saved.last());
  }

  @Override
  public void restore(Written checkpoint, boolean anew) {
    saved = checkpoint;
    if (anew) {
      writtenBefore = Long.MIN_VALUE;
      written = Long.MIN_VALUE;
    }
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
      unsealedBytes += BYTES_PER_ITEM + batch.rows().estimateBytes();
    }
  }

  @Override
  public void seal(long entry) {
    if (!unsealed.isEmpty()) {
      lastWithRows = Math.max(lastWithRows, entry);
      if (entry <= writtenBefore || isSkipped(entry) || target.has(entry)) {
        unsealed.forEach(batch -> unwritten.addAndGet(-batch.size()));
      } else {
        add(new Group(unsealed, entry, unsealedBytes));
      }
      unsealed = new ArrayList<>();
      unsealedBytes = 0;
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
                    + " more messages were rejected while the query was paused; see sys.errors"));
        notHeldBack = 0;
      }
    }
  }

  @Override
  public long heldBytes() {
    return unsealedBytes;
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
    if (!paused || problem.kind() == Problem.Kind.ROW_ERROR) {
      add(new Failure(problem.toWarning()));
    } else if (heldBack.size() < MOST_HELD_BACK) {
      heldBack.add(new Failure(problem.toWarning()));
    } else {
      notHeldBack++;
    }
  }

  private void add(Item item) {
    bytes.addAndGet(item.bytes());
    items.add(item);
    writer.wake();
  }

  private boolean step() {
    for (TargetWriter old; (old = outdated.poll()) != null; ) {
      old.close();
    }
    if (closed) {
      items.clear();
      target.close();
      return false;
    }
    if (items.isEmpty() || WallClock.SYSTEM.monotonic() < retryAt) {
      return false;
    }
    TargetWriter current = target;
    try {
      boolean writes = !(items.element() instanceof Action);
      for (int done = writeNext(current); done > 0; done--) {
        bytes.addAndGet(-items.remove().bytes());
      }
      if (writes) {
        recovered();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (RuntimeException | LinkageError e) {
      // A new target gets its own first try.
      if (current.equals(target)) {
        failed(e);
      }
    }
    wake.run();
    return true;
  }

  /** Gives how many items it has dealt with. */
  private int writeNext(TargetWriter current) throws InterruptedException {
    if (items.element() instanceof Action next) {
      next.action.run();
      return 1;
    }
    if (items.element() instanceof Failure next) {
      current.writeError(next.reason);
      return 1;
    }
    List<Change> changes = new ArrayList<>();
    long entry = 0;
    int groups = 0;
    for (Item item : items) {
      if (!(item instanceof Group group) || changes.size() >= ROWS_PER_WRITE) {
        break;
      }
      for (Batch batch : group.batches) {
        for (int row = 0; row < batch.size(); row++) {
          changes.add(new Change(batch.rows().box(row, columns), batch.isRemoval(row)));
        }
      }
      entry = group.entry;
      groups++;
    }
    beforeWrite.run();
    current.write(changes, entry).forEach(refusals);
    written = entry;
    unwritten.addAndGet(-changes.size());
    return groups;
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
    if (before == null || before.retried() != retried) {
      LOG.warn("The {} cannot write. {}", query, now.reason());
    }
    retryAt = retried ? WallClock.SYSTEM.monotonic() + pauses.nextMillis() : Long.MAX_VALUE;
    if (retried) {
      var unused = workers.after(retryAt - WallClock.SYSTEM.monotonic(), this::retryNow);
    }
  }
}
