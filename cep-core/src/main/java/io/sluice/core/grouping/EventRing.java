package io.sluice.core.grouping;

import io.sluice.core.aggregate.Slide;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.Field;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Events that leave in the order in which they came, each with its start, its group and some of its
 * columns. They are named by their index from the oldest, and come and go many at a time.
 */
public final class EventRing {
  /** A ring of up to this capacity does not shrink, or each batch would make it grow again. */
  private static final int ROOMY = 8 * Batch.PREFERRED_SIZE;

  private final List<Field> fields;
  private final int[] kept;
  private final Column[] columns;
  private long[] starts = new long[0];
  private int[] groups = new int[0];
  private int head;
  private int size;
  private long objectBytes;

  EventRing(List<Field> fields, IntPredicate keeps) {
    this.fields = fields;
    kept = IntStream.range(0, fields.size()).filter(keeps).toArray();
    columns = Rows.of(fields, List.of()).columnArray();
  }

  public int size() {
    return size;
  }

  /** To read by {@link #slot} until the next append or drop. Those that are not kept are empty. */
  public Column[] columns() {
    return columns;
  }

  public int slot(int index) {
    return (head + index) & (starts.length - 1);
  }

  /** As a {@link Slide} counts. */
  int position(int index) {
    return head + index;
  }

  /**
   * A move from the events at some indexes, whose steps for so many rows are yet to be filled in.
   */
  Slide slide(int oldest, int next, int first, int rows) {
    return new Slide(
        columns,
        groups,
        position(oldest),
        position(next),
        position(first),
        new int[rows],
        new int[rows]);
  }

  public long start(int index) {
    return starts[slot(index)];
  }

  public int group(int index) {
    return groups[slot(index)];
  }

  void setGroup(int index, int group) {
    groups[slot(index)] = group;
  }

  void setGroups(int firstIndex, int[] values) {
    copyIn(values, groups, firstIndex, values.length);
  }

  /** Their groups are yet to be set. */
  void append(Batch events) {
    int count = events.size();
    if (size + count > starts.length) {
      resize(SlotPool.capacityFor(size + count - 1));
    }
    copyIn(events.starts(), starts, size, count);
    for (int column : kept) {
      Column source = events.column(column);
      if (source.nulls() != null && columns[column].nulls() == null) {
        columns[column] = columnOf(valuesOf(columns[column]), new boolean[starts.length]);
      }
      copyIn(valuesOf(source), valuesOf(columns[column]), size, count);
      boolean[] nulls = columns[column].nulls();
      if (nulls != null) {
        copyIn(source.nulls() == null ? new boolean[count] : source.nulls(), nulls, size, count);
      }
      if (source instanceof ObjectColumn) {
        objectBytes += source.estimateBytes(count);
      }
    }
    size += count;
  }

  /** Forgets the oldest events. */
  void drop(int count) {
    for (int column : kept) {
      if (columns[column] instanceof ObjectColumn objects) {
        for (int index = 0; index < count; index++) {
          objectBytes -= ValueSizes.estimate(objects.values()[slot(index)]);
          objects.values()[slot(index)] = null;
        }
      }
    }
    head = slot(count);
    size -= count;
    if (starts.length > ROOMY && size < starts.length / 8) {
      resize(Math.max(ROOMY, 2 * SlotPool.capacityFor(size)));
    }
  }

  long bytes() {
    return objectBytes + size * (Long.BYTES + Integer.BYTES + (Long.BYTES + 1L) * kept.length);
  }

  /** The indexes of the events whose groups pass the test. */
  public int[] indexes(IntPredicate groupTest) {
    return IntStream.range(0, size).filter(index -> groupTest.test(group(index))).toArray();
  }

  /** An event's values, with NULL for those that are not kept. */
  public List<@Nullable Object> box(int index) {
    List<@Nullable Object> values = new ArrayList<>(Collections.nCopies(fields.size(), null));
    for (int column : kept) {
      values.set(column, columns[column].box(slot(index), fields.get(column).type()));
    }
    return values;
  }

  /** Appends one event, given as {@link #box} gives it. */
  public void append(List<?> values, long start, int group) {
    append(new Batch(Rows.of(fields, List.of(values)), new long[] {start}));
    setGroup(size - 1, group);
  }

  /** Puts the events in order of time, ties as they are, after several shards have been read. */
  void sort() {
    long[] times = copyOut(starts, new long[size]);
    int[] slots = Arrays.copyOf(RowArrays.stableOrder(times, size), starts.length);
    for (int index = 0; index < size; index++) {
      slots[index] = slot(slots[index]);
    }
    for (int column : kept) {
      columns[column] = columns[column].gather(slots, slots.length);
      if (columns[column] instanceof ObjectColumn objects) {
        Arrays.fill(objects.values(), size, slots.length, null);
      }
    }
    int[] unsorted = groups;
    groups = Arrays.stream(slots).map(slot -> unsorted[slot]).toArray();
    starts = RowArrays.gather(starts, slots, slots.length);
    head = 0;
  }

  private void copyIn(Object source, Object ring, int firstIndex, int count) {
    int beforeEnd = Math.min(count, starts.length - slot(firstIndex));
    System.arraycopy(source, 0, ring, slot(firstIndex), beforeEnd);
    System.arraycopy(source, beforeEnd, ring, 0, count - beforeEnd);
  }

  private <T> T copyOut(T ring, T target) {
    int beforeEnd = Math.min(size, starts.length - head);
    System.arraycopy(ring, head, target, 0, beforeEnd);
    System.arraycopy(ring, 0, target, beforeEnd, size - beforeEnd);
    return target;
  }

  private void resize(int capacity) {
    for (int column : kept) {
      boolean[] nulls = columns[column].nulls();
      Column larger = new ColumnBuilder(fields.get(column).type(), capacity).build();
      columns[column] =
          columnOf(
              copyOut(valuesOf(columns[column]), valuesOf(larger)),
              nulls == null ? null : copyOut(nulls, new boolean[capacity]));
    }
    groups = copyOut(groups, new int[capacity]);
    starts = copyOut(starts, new long[capacity]);
    head = 0;
  }

  private static Object valuesOf(Column column) {
    if (column instanceof LongColumn longs) {
      return longs.values();
    }
    return column instanceof DoubleColumn doubles
        ? doubles.values()
        : ((ObjectColumn) column).values();
  }

  private static Column columnOf(Object values, boolean @Nullable [] nulls) {
    if (values instanceof long[] longs) {
      return new LongColumn(longs, nulls);
    }
    return values instanceof double[] doubles
        ? new DoubleColumn(doubles, nulls)
        : new ObjectColumn((Object[]) values, nulls);
  }
}
