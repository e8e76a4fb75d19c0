package io.sluice.core.state;

import io.sluice.core.batch.Column;
import io.sluice.core.spi.Field;
import java.util.List;

/** Numbered lists of rows, in their order of entry. Each row has a slot, and a long as its mark. */
public final class RowQueues implements SlotState {
  private static final long BYTES_PER_ROW = Long.BYTES + 2 * Integer.BYTES;

  private final RowStore rows;
  private final SlotPool pool = new SlotPool();
  private final SlotLists lists = new SlotLists();
  private final SlotLongs marks = new SlotLongs();

  public RowQueues(List<Field> fields) {
    rows = new RowStore(fields);
  }

  /** The rows, to read by slot. */
  public Column[] columns() {
    return rows.columns();
  }

  public int append(int queue, Column[] source, int row, long mark) {
    int slot = pool.take();
    rows.set(slot, source, row);
    marks.set(slot, mark);
    lists.append(queue, slot);
    return slot;
  }

  public void remove(int queue, int slot) {
    lists.remove(queue, slot);
    rows.clear(slot);
    pool.release(slot);
  }

  @Override
  public void clear(int queue) {
    while (size(queue) > 0) {
      remove(queue, first(queue));
    }
  }

  public int size(int queue) {
    return lists.size(queue);
  }

  /** The oldest row's slot, or {@link SlotPool#NONE}. */
  public int first(int queue) {
    return lists.first(queue);
  }

  public int last(int queue) {
    return lists.last(queue);
  }

  public int next(int slot) {
    return lists.next(slot);
  }

  public int previous(int slot) {
    return lists.previous(slot);
  }

  public long mark(int slot) {
    return marks.get(slot);
  }

  @Override
  public long bytes() {
    return rows.bytes() + BYTES_PER_ROW * pool.size();
  }

  public void writeRow(int slot, StateWriter state) {
    state.writeValue(rows.box(slot));
    state.writeLong(mark(slot));
  }

  public int readRow(int queue, StateReader state) {
    return append(queue, rows.unbox(state.readList()), 0, state.readLong());
  }

  @Override
  public void write(int queue, StateWriter state) {
    state.writeInt(size(queue));
    for (int slot = first(queue); slot != SlotPool.NONE; slot = next(slot)) {
      writeRow(slot, state);
    }
  }

  @Override
  public void read(int queue, StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      readRow(queue, state);
    }
  }
}
