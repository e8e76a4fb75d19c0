package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;

/**
 * How a window moves over the events in a ring. A position counts on past the ring's end, and its
 * low bits are the event's slot. For each row of the output, events leave, then events enter, and
 * then the row gets the results of its own event's group.
 *
 * @param groups by slot; its length is the ring's, a power of two
 * @param oldest the position of the next event to leave
 * @param next the position of the next event to enter
 * @param first the position of the first row's event; those of the other rows follow
 * @param leaveUpTo for each row, the position of the oldest event that it sees
 * @param enterUpTo for each row, the position after the newest event that it sees
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Slide(
    Column[] columns,
    int[] groups,
    int oldest,
    int next,
    int first,
    int[] leaveUpTo,
    int[] enterUpTo) {
  public int rows() {
    return leaveUpTo.length;
  }

  public int slot(int position) {
    return position & (groups.length - 1);
  }

  public int group(int position) {
    return groups[slot(position)];
  }
}
