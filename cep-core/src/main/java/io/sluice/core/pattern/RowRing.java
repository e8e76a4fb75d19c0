package io.sluice.core.pattern;

import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The rows that are kept of one key, numbered in turn, in the workspace's {@link RowFormat}. */
class RowRing {
  private static final int LEAST_CAPACITY = 4;
  private static final int KEPT_CAPACITY = 16;
  private static final Object[] NO_OBJECTS = {};

  final Workspace workspace;
  final int keySlot;
  long[] cells = {};
  @Nullable Object[] objects = NO_OBJECTS;

  /** The capacity, a power of two, less one. */
  private int mask = -1;

  /** What {@link #renumber} has taken off the rows' numbers, which leaves them in their places. */
  private long shift;

  private long firstRow;
  private int size;

  RowRing(Workspace workspace, int keySlot) {
    this.workspace = workspace;
    this.keySlot = keySlot;
    resize(LEAST_CAPACITY);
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
    int width = format.width;
    int at = index(row) * width;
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
    workspace.rowsHeld++;
    return row;
  }

  final void dropFirst(int count) {
    RowFormat format = workspace.format;
    for (int i = 0; format.objectWidth > 0 && i < count; i++) {
      int index = index(firstRow + i);
      workspace.bytes -= cells[index * format.width + format.objectBytes()];
      Arrays.fill(objects, index * format.objectWidth, (index + 1) * format.objectWidth, null);
    }
    firstRow += count;
    size -= count;
    workspace.rowsHeld -= count;
    if (mask >= KEPT_CAPACITY && size < mask / 4) {
      resize(Math.max(LEAST_CAPACITY, SlotPool.capacityFor(size)));
    }
  }

  /** Gives the first row this number. */
  final void renumber(long first) {
    shift += firstRow - first;
    firstRow = first;
  }

  /** A number that the row keeps when the others change. */
  final long identity(long row) {
    return row + shift;
  }

  final int index(long row) {
    return (int) identity(row) & mask;
  }

  final long time(long row) {
    return cells[index(row) * workspace.format.width + RowFormat.TIME];
  }

  /** The heap that the two arrays take. */
  final long arrayBytes() {
    return (long) Long.BYTES * cells.length + (long) Integer.BYTES * objects.length;
  }

  private void resize(int capacity) {
    int width = workspace.format.width;
    int objectWidth = workspace.format.objectWidth;
    long[] newCells = new long[Math.multiplyExact(capacity, width)];
    @Nullable Object[] newObjects =
        objectWidth == 0 ? NO_OBJECTS : new Object[Math.multiplyExact(capacity, objectWidth)];
    for (long row = firstRow; row < firstRow + size; row++) {
      int to = (int) identity(row) & (capacity - 1);
      System.arraycopy(cells, index(row) * width, newCells, to * width, width);
      System.arraycopy(
          objects, index(row) * objectWidth, newObjects, to * objectWidth, objectWidth);
    }
    workspace.bytes -= arrayBytes();
    cells = newCells;
    objects = newObjects;
    mask = capacity - 1;
    workspace.bytes += arrayBytes();
  }
}
