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
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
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
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Runs a {@link WindowSeriesSpec}. Windows have their numbers in the {@link Grid}. */
final class WindowSeriesOperator extends TimedOperator {
  private static final long BYTES_PER_KEY = 160;
  private static final Comparator<Series> OLDEST_FIRST =
      Comparator.<Series>comparingLong(series -> series.window)
          .thenComparing(series -> series.key, Values.ORDER);

  /** An input row whose window has yet to be given. */
  private static final class Pending {
    final long window;
    final List<@Nullable Object> row;

    /** The next row of its key, for {@link Fill#LINEAR}. */
    @Nullable Pending next;

    Pending(long window, List<@Nullable Object> row) {
      this.window = window;
      this.row = row;
    }
  }

  /** A key's last row. For a function it keeps the last value before the next window. */
  private record Series(int slot, List<?> key, long window, List<?> kept, @Nullable Pending next) {
    long bytes() {
      return BYTES_PER_KEY + ValueSizes.estimate(key) + ValueSizes.estimate(kept);
    }
  }

  private final WindowSeriesSpec spec;
  private final OperatorContext context;
  private final Grid grid;
  private final List<Field> outputFields;
  private final KeyTable keys;
  private final Map<Integer, Series> bySlot = new HashMap<>();

  /** The keys whose empty windows are filled, and the others. */
  private final NavigableSet<Series> filling = new TreeSet<>(OLDEST_FIRST);

  private final NavigableSet<Series> resting = new TreeSet<>(OLDEST_FIRST);
  private final NavigableMap<Long, List<Pending>> pending = new TreeMap<>();

  /** The first window that has not been given. */
  private long open = Long.MIN_VALUE;

  private long bytes;

  WindowSeriesOperator(WindowSeriesSpec spec, OperatorContext context, Receiver output) {
    super(Release.PASSED, spec.input(), spec.keys(), spec.outputFields(), context, output);
    this.spec = spec;
    this.context = context;
    grid = new Grid(spec.window());
    outputFields = spec.outputFields();
    keys = new KeyTable(Keys.fields(spec.input(), spec.keys()));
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
      if (batch.isLate(row)) {
        lose(batch, row);
        continue;
      }
      long window = grid.firstEndingAfter(ends[row] - 1);
      // Where clocks jump forward, several windows may have one end.
      while (grid.start(window) < starts[row]) {
        window++;
      }
      Pending waiting = new Pending(window, batch.rows().box(row, spec.input()));
      pending.computeIfAbsent(window, unused -> new ArrayList<>()).add(waiting);
      bytes += ValueSizes.estimate(waiting.row);
    }
  }

  @Override
  protected void catchUp(long time) {
    if (time != Long.MIN_VALUE && spec.fill() != Fill.LINEAR) {
      giveBefore(grid.firstEndingAfter(Math.min(time, Values.LAST_INSTANT)));
    }
  }

  @Override
  protected void end() {
    if (spec.fill() == Fill.LINEAR) {
      Map<Integer, Pending> following = new HashMap<>();
      for (List<Pending> rows : pending.descendingMap().values()) {
        for (Pending row : rows) {
          row.next = following.put(keys.add(keyOf(row)), row);
        }
      }
    }
    if (!pending.isEmpty()) {
      giveBefore(pending.lastKey() + 1);
    }
    if (spec.fillsToCti() && cti() != Long.MIN_VALUE) {
      giveBefore(grid.lastStartingBy(Math.min(cti(), Values.LAST_INSTANT)) + 1);
    }
  }

  @Override
  protected long outputCti() {
    return spec.fill() == Fill.LINEAR ? Long.MIN_VALUE : cti();
  }

  private void giveBefore(long limit) {
    while (open < limit) {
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
    for (Pending row : Objects.requireNonNullElse(pending.remove(window), List.<Pending>of())) {
      bytes -= ValueSizes.estimate(row.row);
      take(row);
    }
    while (!filling.isEmpty() && isPastLimit(filling.first(), window)) {
      Series silent = requireNonNull(filling.pollFirst());
      resting.add(silent);
      context.rowError(
          "FILL gives a key no more rows until its next event, as %d windows in a row were empty (--max-windows-per-event)"
              .formatted(context.maxWindowsPerEvent()),
          silent.key()::toString);
    }
    if (grid.exists(window)) {
      for (Series series : filling) {
        if (series.window() == window) {
          break;
        }
        giveRow(series.key(), window, column -> filled(series, window, column));
      }
    }
  }

  private boolean isPastLimit(Series series, long window) {
    return window - series.window() > context.maxWindowsPerEvent();
  }

  private void take(Pending row) {
    int slot = keys.add(keyOf(row));
    Series last = bySlot.get(slot);
    List<@Nullable Object> kept = new ArrayList<>();
    List<SeriesFunction.@Nullable Samples> samples = new ArrayList<>();
    for (WindowSeriesSpec.Value value : spec.values()) {
      SeriesFunction.Samples own =
          value.function() == null
              ? null
              : new SeriesFunction.Samples(
                  last == null ? null : last.kept().get(kept.size()),
                  listOf(row.row.get(value.column())),
                  listOf(row.row.get(value.times())),
                  grid.start(row.window),
                  grid.end(row.window));
      samples.add(own);
      kept.add(
          own == null ? row.row.get(value.column()) : own.lastBefore(grid.start(row.window + 1)));
    }
    if (last != null) {
      drop(last);
    }
    keep(new Series(slot, keyOf(row), row.window, kept, row.next), spec.fill() != Fill.NONE);
    giveRow(
        keyOf(row),
        row.window,
        column -> {
          SeriesFunction.Samples own = samples.get(column);
          return own == null ? kept.get(column) : compute(column, own);
        });
  }

  private @Nullable Object compute(int column, SeriesFunction.Samples samples) {
    WindowSeriesSpec.Value value = spec.values().get(column);
    return requireNonNull(value.function()).of(samples, value.field().type());
  }

  private @Nullable Object filled(Series series, long window, int column) {
    WindowSeriesSpec.Value value = spec.values().get(column);
    Object last = series.kept().get(column);
    if (spec.fill() == Fill.CONSTANT) {
      return value.constant();
    }
    if (value.function() != null) {
      return compute(
          column,
          new SeriesFunction.Samples(
              last, List.of(), List.of(), grid.start(window), grid.end(window)));
    }
    if (spec.fill() == Fill.PREVIOUS) {
      return last;
    }
    Pending next = series.next();
    long from = grid.end(series.window());
    return next == null
        ? null
        : between(
            last,
            next.row.get(value.column()),
            grid.end(window) - from,
            grid.end(next.window) - from,
            value.field().type());
  }

  /** The number that is {@code part / whole} of the way from one to the other. */
  private static @Nullable Object between(
      @Nullable Object from, @Nullable Object to, long part, long whole, DataType type) {
    if (!(from instanceof Number left && to instanceof Number right)) {
      return null;
    }
    if (type.kind() == TypeKind.FLOAT || type.kind() == TypeKind.ANY) {
      double low = left.doubleValue();
      return left.equals(right)
          ? left
          : (Object) (low + (right.doubleValue() - low) * part / whole);
    }
    BigDecimal exact =
        new BigDecimal(left.toString())
            .multiply(BigDecimal.valueOf(whole - part))
            .add(new BigDecimal(right.toString()).multiply(BigDecimal.valueOf(part)))
            .divide(
                BigDecimal.valueOf(whole),
                left instanceof BigDecimal ? type.scale() : 0,
                RoundingMode.HALF_UP);
    return left instanceof BigDecimal ? exact : (Object) exact.longValue();
  }

  private void giveRow(List<?> key, long window, IntFunction<@Nullable Object> values) {
    List<@Nullable Object> all = new ArrayList<>(outputFields.size());
    all.addAll(key);
    try {
      for (int column = 0; column < spec.values().size(); column++) {
        all.add(values.apply(column));
      }
    } catch (SluiceException e) {
      context.rowError(e.getMessage(), key::toString);
      return;
    }
    all.add(grid.start(window));
    all.add(grid.end(window));
    int row = buffer.nextRow();
    for (int column = 0; column < all.size(); column++) {
      buffer.column(column).set(row, all.get(column));
    }
    buffer.commit(grid.end(window) - 1);
  }

  private void forgetExpired() {
    if (spec.ttl() == StateTtl.FOREVER) {
      return;
    }
    for (NavigableSet<Series> known : List.of(filling, resting)) {
      while (!known.isEmpty() && grid.start(open) >= expiry(known.first())) {
        Series expired = known.first();
        drop(expired);
        keys.remove(expired.slot());
      }
    }
  }

  private long expiry(Series series) {
    return grid.end(series.window()) + Math.min(spec.ttl(), Values.LAST_INSTANT);
  }

  private void keep(Series series, boolean fills) {
    bySlot.put(series.slot(), series);
    (fills ? filling : resting).add(series);
    bytes += series.bytes();
  }

  private void drop(Series series) {
    bySlot.remove(series.slot());
    if (!filling.remove(series)) {
      resting.remove(series);
    }
    bytes -= series.bytes();
  }

  private List<?> keyOf(Pending row) {
    return new ArrayList<>(row.row.subList(0, spec.keyCount()));
  }

  private static List<?> listOf(@Nullable Object array) {
    return array == null ? List.of() : (List<?>) array;
  }

  @Override
  protected long ownDeadline() {
    if (!filling.isEmpty()) {
      return grid.end(open);
    }
    return resting.isEmpty() || spec.ttl() == StateTtl.FOREVER
        ? NO_DEADLINE
        : grid.end(grid.lastStartingBy(expiry(resting.first()) - 1));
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
          Series series = requireNonNull(bySlot.get(slot));
          state.writeLong(series.window());
          state.writeValue(series.kept());
        });
  }

  @Override
  protected void read(StateReader state) {
    if (cti() != Long.MIN_VALUE) {
      open = grid.firstEndingAfter(Math.min(cti(), Values.LAST_INSTANT));
    }
    keys.read(
        state,
        slot -> {
          Series series =
              new Series(slot, keys.box(slot), state.readLong(), state.readList(), null);
          keep(series, spec.fill() != Fill.NONE && !isPastLimit(series, open - 1));
        });
  }
}
