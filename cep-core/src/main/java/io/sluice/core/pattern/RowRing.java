package io.sluice.core.pattern;

import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows that are kept of one key, numbered in turn, in the workspace's {@link RowFormat}. They
 * are in an array of its own, or in the key's part of one that all keys share.
 */
class RowRing {
  static final int LEAST_CAPACITY = 4;

  private static final int KEPT_CAPACITY = 16;
  private static final Object[] NO_OBJECTS = {};

  final Workspace workspace;
  int keySlot;
  long[] cells = {};
  @Nullable Object[] objects = NO_OBJECTS;

  private final int width;
  private boolean ownsCells;

  /** Where its part of the cells begins. */
  private int base;

  /** The capacity, a power of two, less one. */
  private int mask = LEAST_CAPACITY - 1;

  /** What {@link #renumber} has taken off the rows' numbers, which leaves them in their places. */
  private long shift;

  private long firstRow;
  private int size;

  RowRing(Workspace workspace) {
    this.workspace = workspace;
    width = workspace.format.width;
  }

  /** Turns a ring in the shared cells to another key, whose rows are numbered from 0. */
  final void view(int slot, int firstIndex, int count) {
    keySlot = slot;
    base = slot * LEAST_CAPACITY * width;
    shift = firstIndex;
    firstRow = 0;
    size = count;
  }

  final boolean ownsCells() {
    return ownsCells;
  }

  /** Takes the rows out of the shared cells, if they are there. */
  final void ownCells() {
    if (!ownsCells) {
      resize(LEAST_CAPACITY);
    }
  }

  /** Copies the rows, which must fit, to the start of the key's part of the shared cells. */
  final void copyTo(long[] shared) {
    for (int i = 0; i < size; i++) {
      System.arraycopy(
          cells, cell(firstRow + i), shared, (keySlot * LEAST_CAPACITY + i) * width, width);
    }
  }

  final long firstRow() {
    return firstRow;
  }

  final int size() {
    return size;
  }

  /** Keeps one of the format's packed rows, and returns its number. */
  final long append(int packed) {
    if (size > mask) {
      resize(2 * size);
    }
    RowFormat format = workspace.format;
    long row = firstRow + size++;
    int at = cell(row);
    System.arraycopy(format.packedCells, packed * width, cells, at, width);
    int objectWidth = format.objectWidth;
    if (objectWidth > 0) {
      System.arraycopy(
          format.packedObjects,
          packed * objectWidth,
          objects,
          index(row) * objectWidth,
          objectWidth);
      workspace.bytes += cells[at + format.objectBytes()];
    }
    return row;
  }

  final void dropFirst(int count) {
    RowFormat format = workspace.format;
    for (int i = 0; format.objectWidth > 0 && i < count; i++) {
      int index = index(firstRow + i);
      workspace.bytes -= cells[cell(firstRow + i) + format.objectBytes()];
      Arrays.fill(objects, index * format.objectWidth, (index + 1) * format.objectWidth, null);
    }
    firstRow += count;
    size -= count;
    if (mask >= KEPT_CAPACITY && size < mask / 4) {
      resize(Math.max(LEAST_CAPACITY, SlotPool.capacityFor(size)));
    }
  }

  /** Gives the first row this number. */
  final void renumber(long first) {
    shift += firstRow - first;
    firstRow = first;
  }

  final int index(long row) {
    return (int) (row + shift) & mask;
  }

  /** The first of the row's cells. */
  final int cell(long row) {
    return base + index(row) * width;
  }

  final long time(long row) {
    return RowFormat.time(cells, cell(row));
  }

  /** The heap that its own arrays take. */
  final long arrayBytes() {
    return ownsCells ? (long) Long.BYTES * cells.length + (long) Integer.BYTES * objects.length : 0;
  }

  private void resize(int capacity) {
    int objectWidth = workspace.format.objectWidth;
    long[] newCells = new long[Math.multiplyExact(capacity, width)];
    @Nullable Object[] newObjects =
        objectWidth == 0 ? NO_OBJECTS : new Object[Math.multiplyExact(capacity, objectWidth)];
    for (long row = firstRow; row < firstRow + size; row++) {
      int to = (int) (row + shift) & (capacity - 1);
      System.arraycopy(cells, cell(row), newCells, to * width, width);
      System.arraycopy(
          objects, index(row) * objectWidth, newObjects, to * objectWidth, objectWidth);
    }
    workspace.bytes -= arrayBytes();
    ownsCells = true;
    base = 0;
    cells = newCells;
    objects = newObjects;
    mask = capacity - 1;
    workspace.bytes += arrayBytes();
  }
}
