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

  /** A digest has the shape's number above these fields. */
  private static final int FIELD_BITS = 3;

  private static final int FIELD = (1 << FIELD_BITS) - 1;

  long matchCount;

  private int shape = Shapes.EMPTY;
  private @Nullable List<Attempt> ownAttempts;
  private long attemptBytes;

  /** The last row of the match that has waited longest, or {@link Attempt#NO_ROW}. */
  private long waitingEnd = Attempt.NO_ROW;

  Partition(Workspace workspace) {
    super(workspace);
  }

  /**
   * Whether {@link #digest} and room for one more row in the shared cells are all that it needs.
   */
  boolean isSmall() {
    return shape != NO_SHAPE && size() < LEAST_CAPACITY && matchCount == 0;
  }

  /** All of a small partition but its rows, in a number that is 0 for one that is new. */
  int digest() {
    int first = ownsCells() || size() == 0 ? 0 : index(0);
    return (shape << (3 * FIELD_BITS))
        | ((int) (waitingEnd + 1) << (2 * FIELD_BITS))
        | (first << FIELD_BITS)
        | size();
  }

  /** Turns a partition in the shared cells into that of another key. */
  void load(int slot, int digest) {
    view(slot, (digest >> FIELD_BITS) & FIELD, digest & FIELD);
    waitingEnd = ((digest >> (2 * FIELD_BITS)) & FIELD) - 1L;
    shape = digest >> (3 * FIELD_BITS);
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
