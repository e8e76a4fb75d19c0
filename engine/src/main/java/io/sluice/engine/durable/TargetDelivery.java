package io.sluice.engine.durable;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes for one run of a standing query. It leaves out what the target had from earlier runs, and
 * records what it gets from this one. Used by one thread at a time, which has the progress's turn.
 */
final class TargetDelivery {
  /** The entry of an error that no replay gives again. */
  static final long NO_ENTRY = Long.MIN_VALUE;

  private static final int ROWS_PER_WRITE = 8192;

  /** Larger, as an intent makes each write wait for the disk once more. */
  private static final int ROWS_PER_INTENT = 4 * ROWS_PER_WRITE;

  private static final long LARGE_ENTRY_BYTES = 256 << 10;

  /** From so many receipts on, a checkpoint is asked for, which makes them needless. */
  private static final long MANY_RECEIPTS = 1 << 20;

  /** The rows of one entry. */
  static final class Group {
    final long entry;
    private final List<Batch> batches;
    private final Iterator<Batch> unboxed;

    /** Of the rows that have been boxed, those that the target lacks. */
    private List<Change> lacking = List.of();

    /** How many have not been counted as done. */
    private int open;

    Group(long entry, List<Batch> batches) {
      this.entry = entry;
      this.batches = batches;
      this.unboxed = batches.iterator();
      this.open = batches.stream().mapToInt(Batch::size).sum();
    }
  }

  /** How many groups a write has ended, and how many rows it has written or left out. */
  record Done(int groups, long rows) {}

  /**
   * One call of the target, which is made again unchanged if it fails.
   *
   * @param parted the group after the whole ones, of which it has the first {@code part} rows
   */
  private record Write(
      List<Change> changes,
      List<Group> whole,
      @Nullable Group parted,
      int part,
      Progress.Step step) {}

  @FunctionalInterface
  private interface Call {
    List<String> make(IntentLog intents) throws InterruptedException;
  }

  private final Progress progress;
  private final int epoch;
  private final List<Field> columns;
  private final Repeatability repeatability;
  private final Runnable beforeWrite;
  private final Consumer<String> refusals;

  // What the target had from earlier runs.
  private boolean knowsEarlierRuns;
  private long hadThrough;
  private long lastWithReceipt = Long.MIN_VALUE;
  private final Multiset<Long> had = HashMultiset.create();

  private long lastDealtWith = Long.MIN_VALUE;
  private @Nullable Write attempted;
  private boolean storesIntents;

  /** The writer that stored the open intent, and so goes on with it by itself. */
  private @Nullable TargetWriter intending;

  /** Each row that the target can never take is told to {@code refusals}. */
  TargetDelivery(
      Progress progress,
      List<Field> columns,
      Repeatability repeatability,
      Runnable beforeWrite,
      Consumer<String> refusals) {
    this.progress = progress;
    this.epoch = progress.epoch();
    this.columns = columns;
    this.repeatability = repeatability;
    this.beforeWrite = beforeWrite;
    this.refusals = refusals;
  }

  /** Whether the rows of an entry are given to a target that takes batches with no others. */
  static boolean isLarge(List<Batch> entry) {
    return entry.stream().mapToLong(Batch::estimateBytes).sum() > LARGE_ENTRY_BYTES;
  }

  /** Whether {@link #begin} has succeeded, as it must before anything is written. */
  boolean hasBegun() {
    return knowsEarlierRuns;
  }

  /** Finishes the write that an earlier run has left open, and notes what the target has then. */
  void begin(TargetWriter target) throws InterruptedException {
    finishOpenWrite(target);
    hadThrough =
        repeatability.kind() == Repeatability.Kind.NEVER ? Long.MIN_VALUE : progress.through();
    for (Progress.Step step : progress.receipts()) {
      lastWithReceipt = Math.max(lastWithReceipt, step.last());
      Arrays.stream(step.receipts()).forEach(had::add);
    }
    knowsEarlierRuns = true;
  }

  /** Writes rows of the first groups. After a failure it must be given the same ones first. */
  Done write(Iterator<Group> groups, TargetWriter target) throws InterruptedException {
    if (target.takesBatches()) {
      return writeBatches(groups, target);
    }
    Write write = attempted == null ? plan(groups, target) : attempted;
    attempted = write;
    if (!write.changes.isEmpty()) {
      beforeWrite.run();
      perform(
          target, write.step, intents -> target.write(write.changes, write.step.last(), intents));
    }
    attempted = null;
    long rows = write.part;
    for (Group group : write.whole) {
      rows += group.open;
      dealtWith(group.entry);
    }
    if (write.parted != null) {
      List<Change> lacking = write.parted.lacking;
      write.parted.lacking = lacking.subList(write.part, lacking.size());
      write.parted.open -= write.part;
    }
    return new Done(write.whole.size(), rows);
  }

  /**
   * Only its receipt tells that an error was written, as it may come from another query's thread.
   */
  void writeError(String reason, long entry, TargetWriter target) throws InterruptedException {
    boolean isKept = entry != NO_ENTRY && progress.isStored();
    long receipt = receipt(entry, List.of(reason));
    if (!isKept || !had.remove(receipt)) {
      perform(
          target,
          isKept
              ? new Progress.Step(Long.MIN_VALUE, entry, new long[] {receipt})
              : Progress.Step.NONE,
          intents -> {
            target.writeError(reason, intents);
            return List.of();
          });
    }
    dealtWith(entry);
  }

  /** Whether a crash would now cost much more than it would after a checkpoint. */
  boolean wantsCheckpoint() {
    return progress.isStored()
        && (repeatability.kind() == Repeatability.Kind.NEVER
            || progress.receiptCount() > MANY_RECEIPTS);
  }

  /** Says that a checkpoint stands for all that it has been given. */
  void checkpointed() {
    progress.checkpointed(epoch, lastDealtWith);
  }

  private Done writeBatches(Iterator<Group> groups, TargetWriter target) {
    List<List<Batch>> lacking = new ArrayList<>();
    int count = 0;
    long rows = 0;
    long last = Long.MIN_VALUE;
    for (boolean isLarge = false; !isLarge && rows < ROWS_PER_INTENT && groups.hasNext(); count++) {
      Group group = groups.next();
      isLarge = isLarge(group.batches);
      if (isLarge && count > 0) {
        break;
      }
      if (group.entry > hadThrough) {
        lacking.add(group.batches);
      }
      rows += group.open;
      last = Math.max(last, group.entry);
    }
    if (!lacking.isEmpty()) {
      beforeWrite.run();
      target.writeEntries(lacking, last, refusals);
      progress.add(epoch, Progress.Step.through(last));
    }
    dealtWith(last);
    return new Done(count, rows);
  }

  private Write plan(Iterator<Group> groups, TargetWriter target) {
    OptionalInt limit = target.rowsPerWrite();
    int most = Math.max(1, limit.orElse(storesIntents ? ROWS_PER_INTENT : ROWS_PER_WRITE));
    // With no data directory, a replay goes back further than receipts could be kept.
    boolean goesByEntry =
        repeatability.kind() == Repeatability.Kind.BY_ENTRY
            || (repeatability.kind() == Repeatability.Kind.BY_VALUES && !progress.isStored());
    // A table that gets only some of its changes again would end up as neither run has it.
    boolean takesReceipts = repeatability.kind() != Repeatability.Kind.NEVER && !target.isKeyed();
    List<Change> changes = new ArrayList<>();
    List<Group> whole = new ArrayList<>();
    LongStream.Builder receipts = LongStream.builder();
    long through = Long.MIN_VALUE;
    long last = Long.MIN_VALUE;
    while (changes.size() < most && groups.hasNext()) {
      Group group = groups.next();
      // Boxed all at once, the rows of a large entry would take ten times their room.
      boolean mayPart = target.takesParts() && (limit.isPresent() || group.open > most);
      List<Change> left =
          lacking(group, target, mayPart ? most - changes.size() : Integer.MAX_VALUE);
      boolean parts = mayPart && left.size() > most - changes.size();
      List<Change> taken = parts ? left.subList(0, most - changes.size()) : left;
      changes.addAll(taken);
      if (takesReceipts && (parts || !goesByEntry)) {
        taken.forEach(change -> receipts.add(receipt(group.entry, change)));
      }
      last = Math.max(last, group.entry);
      if (parts) {
        return new Write(
            changes,
            whole,
            group,
            taken.size(),
            new Progress.Step(through, last, receipts.build().toArray()));
      }
      through = goesByEntry ? last : through;
      whole.add(group);
    }
    return new Write(
        changes, whole, null, 0, new Progress.Step(through, last, receipts.build().toArray()));
  }

  /** Makes the call, unless a writer that has since been replaced has left it half done. */
  private void perform(TargetWriter target, Progress.Step step, Call call)
      throws InterruptedException {
    if (target.equals(intending) || !finishOpenWrite(target)) {
      intending = target;
      call.make(progress.intents(epoch, step, target.identity())).forEach(refusals);
      storesIntents = progress.intent().isPresent();
      progress.add(epoch, step);
    }
  }

  /**
   * False if there is none, or if the sink is another by now, which gets those rows as new ones.
   */
  private boolean finishOpenWrite(TargetWriter target) throws InterruptedException {
    Progress.Intent open = progress.intent().orElse(null);
    boolean finishes = open != null && open.sink().equals(target.identity());
    if (open != null && finishes) {
      target
          .finish(open.content().toArray(), progress.intents(epoch, open.step(), open.sink()))
          .forEach(refusals);
      progress.add(epoch, open.step());
    } else if (open != null) {
      progress.add(epoch, Progress.Step.NONE);
    }
    return finishes;
  }

  private void dealtWith(long entry) {
    lastDealtWith = Math.max(lastDealtWith, entry);
    if (lastDealtWith > lastWithReceipt && !had.isEmpty()) {
      had.clear();
    }
  }

  /** All that are left, or more than {@code enough} of them. */
  private List<Change> lacking(Group group, TargetWriter target, int enough) {
    if (group.entry > hadThrough && group.lacking.size() <= enough && group.unboxed.hasNext()) {
      group.lacking = new ArrayList<>(group.lacking);
      while (group.lacking.size() <= enough && group.unboxed.hasNext()) {
        box(group.unboxed.next(), group, target);
      }
    }
    return group.lacking;
  }

  private void box(Batch batch, Group group, TargetWriter target) {
    boolean mayHaveHad = !target.isKeyed() && !had.isEmpty() && group.entry <= lastWithReceipt;
    for (int row = 0; row < batch.size(); row++) {
      Change change = new Change(batch.rows().box(row, columns), batch.isRemoval(row));
      if (!(mayHaveHad && had.remove(receipt(group.entry, change)))) {
        group.lacking.add(change);
      }
    }
  }

  private long receipt(long entry, Change change) {
    List<@Nullable Object> values = new ArrayList<>(change.values());
    repeatability.varying().forEach(column -> values.set(column, null));
    return receipt(entry, values);
  }

  private static long receipt(long entry, List<? extends @Nullable Object> values) {
    StateWriter state = new StateWriter();
    state.writeLong(entry);
    state.writeValue(values);
    return Hashing.farmHashFingerprint64().hashBytes(state.toBytes()).asLong();
  }
}
