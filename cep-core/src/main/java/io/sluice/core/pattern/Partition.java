package io.sluice.core.pattern;

import static java.util.Objects.requireNonNull;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The attempts of one key, and its rows from the start of the earliest on. The attempts are either
 * those of a {@link Shape}, and then the rows are numbered from 0, or a list of its own.
 */
final class Partition extends RowRing {
  static final int NO_SHAPE = -1;

  private static final long BYTES = 112;

  long matchCount;

  private int shape = Shapes.EMPTY;
  private @Nullable List<Attempt> ownAttempts;
  private long attemptBytes;

  /** The last row of the match that has waited longest, or {@link Attempt#NO_ROW}. */
  private long waitingEnd = Attempt.NO_ROW;

  Partition(Workspace workspace, int keySlot) {
    super(workspace, keySlot);
    workspace.bytes += BYTES;
  }

  /** The number of its shape, or {@link #NO_SHAPE}. */
  int shape() {
    return shape;
  }

  /** For a partition with no shape, whose list is then the caller's. */
  List<Attempt> ownAttempts() {
    return requireNonNull(ownAttempts);
  }

  /** Takes on a shape, whose rows are the last ones. */
  void become(Shape next) {
    dropFirst(size() - next.rows);
    renumber(0);
    shape = next.number;
    waitingEnd = next.waitingEnd;
    if (ownAttempts != null) {
      ownAttempts = null;
      setAttemptBytes(0);
    }
  }

  /** Takes a list of its own, which is not empty, and frees the rows that no attempt has. */
  void keep(List<Attempt> attempts, long bytes) {
    dropFirst((int) (attempts.get(0).start() - firstRow()));
    shape = NO_SHAPE;
    ownAttempts = attempts;
    waitingEnd = Attempt.earliestEnd(attempts);
    setAttemptBytes(bytes);
  }

  /** Called when a partition that has no rows is no longer kept. */
  void discard() {
    workspace.bytes -= BYTES + arrayBytes();
  }

  /** The time of the earliest attempt's first row, or {@link Operator#NO_DEADLINE}. */
  long earliestStart() {
    return size() == 0 ? Operator.NO_DEADLINE : time(firstRow());
  }

  boolean isIdle() {
    return size() == 0 && matchCount == 0;
  }

  boolean hasWaitingMatch() {
    return waitingEnd != Attempt.NO_ROW;
  }

  /** The earliest time at which a match that waits has ended, or {@link Operator#NO_DEADLINE}. */
  long earliestEnd() {
    return hasWaitingMatch() ? time(waitingEnd) : Operator.NO_DEADLINE;
  }

  /** Only a query that reads the count has one kept, which keeps the key for ever. */
  void countMatches(long count) {
    if (workspace.numbersMatches) {
      workspace.keysWithCounts += matchCount == 0 && count > 0 ? 1 : 0;
      matchCount += count;
    }
  }

  void writeRows(StateWriter state) {
    state.writeLong(matchCount);
    state.writeLong(firstRow());
    state.writeLong(size());
    for (long row = firstRow(); row < firstRow() + size(); row++) {
      state.writeValue(workspace.format.box(this, row));
      state.writeLong(time(row));
    }
  }

  void readRows(StateReader state) {
    countMatches(state.readLong());
    renumber(state.readLong());
    for (long left = state.readLong(); left > 0; left--) {
      workspace.format.pack(state.readList(), state.readLong());
      append(0);
    }
  }

  private void setAttemptBytes(long bytes) {
    workspace.bytes += bytes - attemptBytes;
    attemptBytes = bytes;
  }
}
