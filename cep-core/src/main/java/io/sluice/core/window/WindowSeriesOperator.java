package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.window.SeriesRows.Input;
import io.sluice.core.window.SeriesRows.Last;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs a {@link WindowSeriesSpec}. Windows have their numbers in the {@link Grid}. */
final class WindowSeriesOperator extends TimedOperator implements WindowTable.User {
  private static final long BYTES_PER_KEY = 200;
  private static final Comparator<Series> OLDEST_FIRST =
      Comparator.<Series>comparingLong(series -> series.last.window())
          .thenComparing(series -> series.last.key(), Values.ORDER);

  private record Series(int slot, Last last) {
    long bytes() {
      return BYTES_PER_KEY + ValueSizes.estimate(last.key()) + ValueSizes.estimate(last.kept());
    }
  }

  private final WindowSeriesSpec spec;
  private final OperatorContext context;
  private final Grid grid;
  private final SeriesRows rows;
  private final @Nullable SeriesCorrections corrections;
  private final long firstUnfilled;
  private final KeyTable keys;
  private final Map<Integer, Series> bySlot = new HashMap<>();

  /** The keys whose empty windows are filled, and the others. */
  private final NavigableSet<Series> filling = new TreeSet<>(OLDEST_FIRST);

  private final NavigableSet<Series> resting = new TreeSet<>(OLDEST_FIRST);

  /** The input rows whose windows have yet to be given. */
  private final NavigableMap<Long, List<Input>> pending = new TreeMap<>();

  /** The first window that has not been given. */
  private long open = Long.MIN_VALUE;

  private long bytes;

  WindowSeriesOperator(
      WindowSeriesSpec spec, long reach, OperatorContext context, Receiver output) {
    super(Release.PASSED, spec.input(), spec.keys(), spec.outputFields(), context, output);
    this.spec = spec;
    this.context = context;
    grid = new Grid(spec.window());
    long before = spec.fillsBefore();
    firstUnfilled =
        before == WindowSeriesSpec.UP_TO_LAST_ROW || before == Long.MAX_VALUE
            ? before
            : firstStartingAfter(before - 1);
    rows = new SeriesRows(spec, grid, context);
    corrections = reach > 0 ? new SeriesCorrections(rows, reach) : null;
    keys = new KeyTable(Keys.fields(spec.input(), spec.keys()));
  }

  @Override
  public void openTables(WindowTable.Opener opener) {
    if (corrections != null) {
      corrections.openTables(opener, open);
    }
  }

  @Override
  public void flush() {
    if (corrections != null) {
      corrections.flush();
    }
  }

  @Override
  protected boolean judgesLateEvents() {
    return true;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    long[] starts = ((LongColumn) input[input.length - 2]).values();
    long[] ends = ((LongColumn) input[input.length - 1]).values();
    for (int row = from; row < to; row++) {
      giveBefore(firstEndingAfter(batch.dueAt(row)));
      long window = grid.firstEndingAfter(ends[row] - 1);
      // Where clocks jump forward, several windows may have one end.
      while (grid.start(window) < starts[row]) {
        window++;
      }
      Input values = new Input(window, batch.rows().box(row, spec.input()));
      if (!batch.isLate(row)) {
        pending.computeIfAbsent(window, unused -> new ArrayList<>()).add(values);
        bytes += ValueSizes.estimate(values.values());
      } else if ((corrections == null
              || !corrections.note(values, batch.isRemoval(row), batch.dueAt(row)))
          && !batch.isRemoval(row)) {
        lose(batch, row);
      }
    }
  }

  @Override
  protected void catchUp(long time) {
    correct();
    if (time != Long.MIN_VALUE) {
      giveBefore(Math.min(firstUnfilled, firstEndingAfter(time)));
    }
  }

  @Override
  protected void end() {
    correct();
    if (!pending.isEmpty()) {
      giveBefore(pending.lastKey() + 1);
    }
    if (cti() != Long.MIN_VALUE) {
      giveBefore(Math.min(firstUnfilled, firstStartingAfter(cti())));
    }
    if (spec.fill() == Fill.LINEAR) {
      resting.forEach(series -> giveLine(series.last, open, null));
    }
  }

  @Override
  protected long outputCti() {
    return spec.fill() == Fill.LINEAR || firstUnfilled != Long.MAX_VALUE ? Long.MIN_VALUE : cti();
  }

  private long firstEndingAfter(long time) {
    return grid.firstEndingAfter(Math.min(time, Values.LAST_INSTANT));
  }

  private long firstStartingAfter(long time) {
    return grid.lastStartingBy(Math.min(time, Values.LAST_INSTANT)) + 1;
  }

  private void giveBefore(long limit) {
    while (open < limit) {
      correct();
      if (filling.isEmpty()) {
        open = pending.isEmpty() ? limit : Math.min(limit, pending.firstKey());
        forgetExpired();
      }
      if (open < limit) {
        give(open++);
        forgetExpired();
      }
    }
  }

  private void give(long window) {
    buffer.beginUpdate();
    for (Input row : Objects.requireNonNullElse(pending.remove(window), List.<Input>of())) {
      bytes -= ValueSizes.estimate(row.values());
      take(row);
    }
    while (!filling.isEmpty() && rows.isPastLimit(filling.first().last, window)) {
      rows.reportLimit(filling.first().last);
      resting.add(requireNonNull(filling.pollFirst()));
    }
    if (grid.exists(window)) {
      for (Series series : filling) {
        if (series.last.window() == window) {
          break;
        }
        giveRow(series.last.key(), window, () -> rows.ofEmpty(series.last, window, null));
      }
    }
  }

  private void take(Input row) {
    List<?> key = rows.keyOf(row);
    int slot = keys.add(key);
    Last last = drop(slot);
    if (corrections != null) {
      corrections.store(row, last);
    }
    if (spec.fill() == Fill.LINEAR && last != null) {
      giveLine(last, row.window(), row);
    }
    keep(
        new Series(slot, rows.after(last, row)),
        spec.fill() == Fill.CONSTANT || spec.fill() == Fill.PREVIOUS);
    giveRow(key, row.window(), () -> rows.ofInput(last, row));
  }

  private void giveLine(Last last, long before, @Nullable Input next) {
    LongConsumer fill =
        window -> giveRow(last.key(), window, () -> rows.ofEmpty(last, window, next));
    if (!rows.forEachFilled(last, last.window() + 1, before, fill)) {
      rows.reportLimit(last);
    }
  }

  private void correct() {
    if (corrections != null) {
      corrections.apply(open, buffer, this::replace);
    }
  }

  private void replace(List<?> key, UnaryOperator<@Nullable Last> change) {
    int slot = keys.add(key);
    Last last = change.apply(drop(slot));
    if (last == null) {
      keys.remove(slot);
    } else {
      resume(slot, last);
    }
  }

  private void giveRow(List<?> key, long window, Supplier<List<?>> made) {
    List<?> values;
    try {
      values = made.get();
    } catch (SluiceException e) {
      context.rowError(e.getMessage(), key::toString);
      return;
    }
    int row = buffer.nextRow();
    for (int column = 0; column < values.size(); column++) {
      buffer.column(column).set(row, values.get(column));
    }
    buffer.commit(grid.end(window) - 1);
  }

  /** A key stays for as long as a window that remembers it can be corrected. */
  private void forgetExpired() {
    long needed = corrections == null ? open : corrections.keepFor(open);
    while (!filling.isEmpty() && !rows.isRemembered(filling.first().last, open)) {
      resting.add(requireNonNull(filling.pollFirst()));
    }
    while (!resting.isEmpty() && !rows.isRemembered(resting.first().last, needed)) {
      int slot = resting.first().slot;
      drop(slot);
      keys.remove(slot);
    }
  }

  /** Keeps a key whose windows before the open one have been given. */
  private void resume(int slot, Last last) {
    keep(new Series(slot, last), rows.fills(last, open) && !rows.isPastLimit(last, open - 1));
  }

  private void keep(Series series, boolean fills) {
    bySlot.put(series.slot, series);
    (fills ? filling : resting).add(series);
    bytes += series.bytes();
  }

  private @Nullable Last drop(int slot) {
    Series series = bySlot.remove(slot);
    if (series == null) {
      return null;
    }
    if (!filling.remove(series)) {
      resting.remove(series);
    }
    bytes -= series.bytes();
    return series.last;
  }

  @Override
  protected long ownDeadline() {
    if (!filling.isEmpty()) {
      return grid.end(open);
    }
    if (resting.isEmpty() || spec.ttl() == StateTtl.FOREVER) {
      return NO_DEADLINE;
    }
    long unneeded = grid.end(grid.lastStartingBy(rows.expiry(resting.first().last) - 1));
    return corrections == null
        ? unneeded
        : grid.end(grid.firstEndingAfter(unneeded + corrections.reach() - 1));
  }

  /** The windows that it fills are endless. */
  @Override
  public long closingDeadline() {
    return releaseDeadline();
  }

  @Override
  protected long ownBytes() {
    return bytes + keys.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    keys.write(
        keys.slotsInShard(shard),
        state,
        slot -> {
          Last last = requireNonNull(bySlot.get(slot)).last;
          state.writeLong(last.window());
          state.writeValue(last.kept());
        });
  }

  @Override
  protected void read(StateReader state) {
    if (cti() != Long.MIN_VALUE) {
      open = firstEndingAfter(cti());
    }
    keys.read(
        state, slot -> resume(slot, new Last(keys.box(slot), state.readLong(), state.readList())));
  }
}
