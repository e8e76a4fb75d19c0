package io.sluice.engine.durable;

import io.sluice.connectors.spi.IntentLog;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.ProgressFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the target of one standing query has had, beyond what its checkpoint says. All runs of the
 * query share it, and with a data directory it outlasts a crash. Its own lock guards its fields.
 */
final class Progress {
  private static final Logger LOG = LoggerFactory.getLogger(Progress.class);

  /**
   * The file is written anew once so much of it is outdated, or at a checkpoint the smaller amount.
   */
  private static final long MOST_WASTE = 16 << 20;

  private static final long MOST_WASTE_AT_REST = 16 << 10;

  /**
   * What one write adds.
   *
   * @param through all rows of the entries up to this one are written
   * @param last no later entry has a row in it
   * @param receipts hashes of the rows and errors that {@code through} does not stand for
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Step(long through, long last, long[] receipts) {
    static final Step NONE = through(Long.MIN_VALUE);

    static Step through(long entry) {
      return new Step(entry, entry, new long[0]);
    }

    static Step read(StateReader state) {
      return new Step(state.readLong(), state.readLong(), state.readLongs(state.readInt()));
    }

    void write(StateWriter state) {
      state.writeLong(through);
      state.writeLong(last);
      state.writeInt(receipts.length);
      state.writeLongs(receipts, receipts.length);
    }
  }

  /**
   * A write that an exact sink has begun.
   *
   * @param sink tells the sink that can finish it from others
   */
  record Intent(Step step, String sink, Bytes content) {}

  /**
   * Held for each write, so that a new run goes on only when the last write of the old has ended.
   */
  final Object turn = new Object();

  /** The writer that last had the turn, which guards it. */
  private @Nullable TargetWriter writing;

  private final long owner;
  private final Optional<ProgressFiles> files;
  private long through = Long.MIN_VALUE;

  private final List<Step> withReceipts = new ArrayList<>();
  private long receiptCount;
  private @Nullable Intent intent;

  /** Raised by a reset, after which the runs before it are not heard. */
  private int epoch;

  /** Negative while the file cannot be appended to. */
  private long fileBytes = -1;

  Progress(long owner, Optional<ProgressFiles> files) {
    this.owner = owner;
    this.files = files;
  }

  /** Numbers above {@code lastEntry} were never stored, and will be given to other entries. */
  synchronized void load(long lastEntry) {
    boolean hasUnstoredEntry = false;
    for (byte[] record : files.orElseThrow().read(owner)) {
      StateReader state = new StateReader(record);
      Step read = Step.read(state);
      Step step = read.last <= lastEntry ? read : Step.through(Math.min(read.through, lastEntry));
      if (state.isAtEnd()) {
        take(step);
      } else {
        intent = new Intent(step, state.readText(), Bytes.wrap(state.readBytes()));
      }
      hasUnstoredEntry |= read.last > lastEntry;
    }
    if (hasUnstoredEntry) {
      rewrite();
    }
  }

  synchronized int epoch() {
    return epoch;
  }

  synchronized long through() {
    return through;
  }

  boolean isStored() {
    return files.isPresent();
  }

  /**
   * With the turn: closes the writer before this one, so that what that has in flight comes first.
   */
  void giveTurnTo(TargetWriter next) {
    if (writing != null && !writing.equals(next)) {
      writing.close();
    }
    writing = next;
  }

  /** Where a write that is to add the step stores its intent. */
  IntentLog intents(int run, Step step, String sink) {
    return content -> intend(run, new Intent(step, sink, Bytes.wrap(content)));
  }

  synchronized long receiptCount() {
    return receiptCount;
  }

  synchronized List<Step> receipts() {
    return List.copyOf(withReceipts);
  }

  synchronized Optional<Intent> intent() {
    return Optional.ofNullable(intent);
  }

  /** Returns once the intent is on disk, or throws. */
  private synchronized void intend(int run, Intent next) {
    if (run != epoch) {
      throw new SluiceException(ErrorCode.STREAM_DROPPED, "The query has been replaced");
    }
    intent = next;
    store(encode(next), true);
  }

  /**
   * Notes a write that is done, and so ends its intent. If that is not stored, rows may come again.
   */
  synchronized void add(int run, Step step) {
    if (run == epoch) {
      take(step);
      bestEffort(() -> store(encode(step), false));
    }
  }

  /** As {@link #add}, for rows that count as written though no write has ended. */
  synchronized void skipThrough(long entry) {
    if (entry > through) {
      through = entry;

      bestEffort(this::rewrite);
    }
  }

  /** Drops the receipts of the entries that no replay will give again. */
  synchronized void checkpointed(int run, long entry) {
    if (run == epoch) {
      withReceipts.removeIf(step -> step.last <= entry);
      receiptCount = withReceipts.stream().mapToLong(step -> step.receipts.length).sum();
      if (waste() > MOST_WASTE_AT_REST) {
        bestEffort(this::rewrite);
      }
    }
  }

  /** Forgets all, for good when this returns. */
  synchronized void reset() {
    files.ifPresent(stored -> stored.delete(owner));
    epoch++;
    through = Long.MIN_VALUE;
    withReceipts.clear();
    receiptCount = 0;
    intent = null;
    fileBytes = -1;
  }

  private void take(Step step) {
    through = Math.max(through, step.through);

    intent = null;
    if (!withReceipts.isEmpty()
        && step.through >= withReceipts.get(withReceipts.size() - 1).last
        && files.isEmpty()) {
      // No checkpoint will drop them.
      withReceipts.clear();
      receiptCount = 0;
    }
    if (step.receipts.length > 0) {
      withReceipts.add(step);
      receiptCount += step.receipts.length;
    }
  }

  /** The fields must have the record already. */
  private void store(byte[] record, boolean force) {
    if (fileBytes < 0 || (!force && waste() > MOST_WASTE)) {
      rewrite();
    } else if (files.isPresent()) {
      long before = fileBytes;
      fileBytes = -1;
      files.get().append(owner, record, force);
      fileBytes = before + record.length;
    }
  }

  private long waste() {
    return fileBytes - 2L * Long.BYTES * (receiptCount + 2L * withReceipts.size());
  }

  private void rewrite() {
    if (files.isEmpty()) {
      return;
    }
    List<byte[]> records = new ArrayList<>(List.of(encode(Step.through(through))));
    withReceipts.forEach(step -> records.add(encode(step)));
    intent().ifPresent(open -> records.add(encode(open)));
    fileBytes = -1;
    files.get().replace(owner, records);
    fileBytes = records.stream().mapToLong(record -> record.length).sum();
  }

  private static void bestEffort(Runnable storing) {
    try {
      storing.run();
    } catch (SluiceException e) {
      LOG.debug("The progress of a query is stored with its next write", e);
    }
  }

  private static byte[] encode(Step step) {
    StateWriter state = new StateWriter();
    step.write(state);
    return state.toBytes();
  }

  private static byte[] encode(Intent open) {
    StateWriter state = new StateWriter();
    open.step.write(state);
    state.writeText(open.sink);
    state.writeBytes(open.content.toArray());
    return state.toBytes();
  }
}
