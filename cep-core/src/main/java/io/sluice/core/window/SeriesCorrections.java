package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LateMark;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import io.sluice.core.window.SeriesRows.Input;
import io.sluice.core.window.SeriesRows.Last;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets a {@link WindowSeriesOperator} follow corrections of windows that it has given. Each input
 * row is stored with what was known of its key before it. From a changed row on, the key's windows
 * are made both as they were and as they should be, until the two agree again.
 */
final class SeriesCorrections {
  /** An input row in storage, and the same as a row of the table. */
  private record Stored(Input row, @Nullable Last before, Batch saved) {}

  private final SeriesRows rows;
  private final Grid grid;
  private final long reach;
  private final List<Field> fields;

  /** By key and window, the input row that it should have; empty for none. */
  private final Map<ValueKey, NavigableMap<Long, Optional<Input>>> changes = new LinkedHashMap<>();

  private @Nullable StoredEvents inputs;
  private @Nullable StoredBytes own;
  private long lateBefore = Long.MIN_VALUE;

  /** The first window that can be corrected. */
  private long first = Long.MIN_VALUE;

  SeriesCorrections(SeriesRows rows, long reach) {
    this.rows = rows;
    this.reach = reach;
    grid = rows.grid();
    fields = new ArrayList<>(rows.spec().input());
    fields.add(new Field("window", DataType.BIGINT));
    fields.add(new Field("before", DataType.BYTEA));
  }

  /** Unless the tables say more, they lack the windows before the open one. */
  void openTables(WindowTable.Opener opener, long open) {
    inputs = new StoredEvents(opener, "input", fields, rows.spec().keys());
    own = new StoredBytes(opener, "corrections");
    StateReader saved = own.take(0, 0);
    first = saved == null ? open : saved.readLong();
  }

  void flush() {
    StateWriter state = new StateWriter();
    state.writeLong(first);
    requireNonNull(own).replace(state);
  }

  void store(Input row, @Nullable Last before) {
    StateWriter state = new StateWriter();
    if (before != null) {
      state.writeValue(before.key());
      state.writeLong(before.window());
      state.writeValue(before.kept());
    }
    List<@Nullable Object> values = new ArrayList<>(row.values());
    values.add(row.window());
    values.add(Bytes.wrap(state.toBytes()));
    inputs()
        .changeAll(
            new Batch(Rows.of(fields, List.of(values)), new long[] {timeOf(row.window())}), false);
  }

  /** Forgets the windows that are out of reach once this one is open, and gives the first other. */
  long keepFor(long open) {
    long inReach = grid.firstEndingAfter(grid.end(open - 1) - reach);
    if (inReach > first) {
      first = inReach;
      inputs().dropThrough(timeOf(first) - 1);
    }
    return first;
  }

  long reach() {
    return reach;
  }

  /** Notes a row that leaves or enters behind a CTI. False if its window is out of reach. */
  boolean note(Input row, boolean removal, long cti) {
    if (row.window() < first) {
      return false;
    }
    lateBefore = Math.max(lateBefore, cti);
    changes
        .computeIfAbsent(new ValueKey(rows.keyOf(row)), unused -> new TreeMap<>())
        .put(row.window(), removal ? Optional.empty() : Optional.of(row));
    return true;
  }

  /**
   * Gives what the noted rows change, as one update for each key. Many late events of a key so cost
   * the windows after them once.
   *
   * @param update replaces what is known of a key's last row
   */
  void apply(
      long open, OutputBuffer buffer, BiConsumer<List<?>, UnaryOperator<@Nullable Last>> update) {
    changes.forEach(
        (boxed, ofKey) -> {
          List<?> key = (List<?>) requireNonNull(boxed.value());
          Correction correction = new Correction();
          while (!ofKey.isEmpty()) {
            update.accept(key, last -> new KeyCorrection(key, last, ofKey, correction).upTo(open));
          }
          buffer.markLate(new LateMark(lateBefore));
          correction.giveTo(buffer);
        });
    changes.clear();
  }

  private StoredEvents inputs() {
    return requireNonNull(inputs);
  }

  private long timeOf(long window) {
    return grid.end(window) - 1;
  }

  /** Goes through a key's windows from its first change on. */
  private final class KeyCorrection {
    private final Column[] key;
    private final @Nullable Last latest;
    private final NavigableMap<Long, Optional<Input>> changed;
    private final Correction correction;
    private final NavigableMap<Long, Stored> found = new TreeMap<>();
    private long unread;
    private long span = 1;
    private @Nullable Last was;
    private @Nullable Last is;

    KeyCorrection(
        List<?> key,
        @Nullable Last latest,
        NavigableMap<Long, Optional<Input>> changed,
        Correction correction) {
      this.key = Rows.of(fields.subList(0, key.size()), List.of(key)).columnArray();
      this.latest = latest;
      this.changed = changed;
      this.correction = correction;
      unread = changed.firstKey();
    }

    /** Takes some of the changes, and gives the key's last row after them. */
    @Nullable Last upTo(long open) {
      long window = unread;
      was = nextStored(open) < open ? found.firstEntry().getValue().before : latest;
      is = was;
      while (window < open) {
        redo(window);
        if (Objects.equals(was, is)) {
          return latest;
        }
        long next = Math.min(nextStored(open), changed.isEmpty() ? open : changed.firstKey());
        fill(was, window + 1, next, false);
        fill(is, window + 1, next, true);
        window = next;
      }
      return is;
    }

    private void redo(long window) {
      Stored stored = found.remove(window);
      Optional<Input> old = Optional.ofNullable(stored).map(Stored::row);
      Optional<Input> row = Objects.requireNonNullElse(changed.remove(window), old);
      if (stored != null) {
        inputs().changeAll(stored.saved, true);
      }
      row.ifPresent(each -> store(each, is));
      was = pass(was, window, old, false);
      is = pass(is, window, row, true);
    }

    private @Nullable Last pass(
        @Nullable Last last, long window, Optional<Input> row, boolean wanted) {
      if (row.isEmpty()) {
        fill(last, window, window + 1, wanted);
        return last;
      }
      count(window, () -> rows.ofInput(last, row.get()), rows.keyOf(row.get()), wanted);
      return rows.after(last, row.get());
    }

    private void fill(@Nullable Last last, long from, long to, boolean wanted) {
      if (last == null) {
        return;
      }
      LongConsumer each =
          window -> count(window, () -> rows.ofEmpty(last, window, null), last.key(), wanted);
      if (!rows.forEachFilled(last, from, to, each) && wanted) {
        rows.reportLimit(last);
      }
      rows.context().checkAlive();
    }

    private void count(long window, Supplier<List<?>> row, List<?> keyValues, boolean wanted) {
      try {
        if (wanted) {
          correction.wanted(timeOf(window), row.get());
        } else {
          correction.given(timeOf(window), row.get());
        }
      } catch (SluiceException e) {
        if (wanted) {
          rows.context().rowError(e.getMessage(), keyValues::toString);
        }
      }
    }

    /**
     * The window of the key's next stored row, or else the open one. It reads ever longer spans.
     */
    private long nextStored(long open) {
      for (; found.isEmpty() && latest != null && unread <= latest.window(); span *= 2) {
        long to = Math.min(unread + span, latest.window() + 1);
        Batch batch = inputs().find(Keys.hash(key, 0), timeOf(unread), timeOf(to - 1) + 1);
        Column[] keys = Arrays.copyOf(batch.rows().columnArray(), key.length);
        for (int row = 0; row < batch.size(); row++) {
          if (Keys.equal(key, 0, keys, row)) {
            Stored stored = stored(batch.select(new int[] {row}, 1));
            // Where clocks jump forward, several windows may have one end.
            if (stored.row.window() >= unread && stored.row.window() < to) {
              found.put(stored.row.window(), stored);
            }
          }
        }
        unread = to;
      }
      return found.isEmpty() ? open : found.firstKey();
    }

    private Stored stored(Batch saved) {
      List<?> values = saved.rows().box(0, fields);
      int width = fields.size() - 2;
      StateReader state = new StateReader(((Bytes) values.get(width + 1)).toArray());
      return new Stored(
          new Input((Long) values.get(width), values.subList(0, width)),
          state.isAtEnd() ? null : new Last(state.readList(), state.readLong(), state.readList()),
          saved);
    }
  }
}
