package io.sluice.core.result;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link OutputRateSpec}. Its periods are those of all keys, so its state is in one shard.
 */
final class OutputRateOperator extends TimedOperator {
  private static final long BYTES_PER_ENTRY = 64;
  private static final long NOT_STARTED = Long.MIN_VALUE;

  private final OutputRateSpec spec;
  private final OperatorContext context;

  /** Rows by their key, or by their number where all are given. */
  private final Map<ValueKey, List<?>> held = new LinkedHashMap<>();

  /**
   * For FIRST, the keys that have given a row: until when, or for how many more rows, they rest.
   */
  private final Map<ValueKey, Long> resting = new LinkedHashMap<>();

  private long clock = Long.MIN_VALUE;
  private long periodEnd = NOT_STARTED;
  private long rowsInPeriod;
  private long bytes;

  OutputRateOperator(OutputRateSpec spec, OperatorContext context, Receiver output) {
    super(
        spec.inTimeOrder() ? Release.REACHED : Release.AT_ONCE,
        spec.fields(),
        List.of(),
        spec.fields(),
        context,
        output);
    this.spec = spec;
    this.context = context;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    for (int row = from; row < to; row++) {
      if (!batch.isEndEdge(row)) {
        long start = batch.starts()[row];
        catchUp(start - 1);
        // What leaves a data window just as a period ends belongs to that period.
        if (start != periodEnd
            || batch.arrival(row) != Batch.NO_ARRIVAL
            || spec.mode() == OutputRateSpec.Mode.FIRST) {
          catchUp(start);
        }
        take(batch.rows().box(row, spec.fields()));
      }
    }
  }

  private void take(List<@Nullable Object> row) {
    if (periodEnd == NOT_STARTED && !spec.countsRows()) {
      periodEnd = clock + spec.amount();
    }
    ValueKey key = new ValueKey(spec.keys().stream().<@Nullable Object>map(row::get).toList());
    if (spec.mode() == OutputRateSpec.Mode.FIRST) {
      giveIfFirst(key, row);
      return;
    }
    if (spec.mode() == OutputRateSpec.Mode.EACH_OR_LATEST && rowsInPeriod == 0) {
      clear();
    }
    boolean byKey =
        spec.mode() == OutputRateSpec.Mode.LAST || spec.mode() == OutputRateSpec.Mode.LATEST;
    hold(byKey ? key : new ValueKey(rowsInPeriod), row);
    if (++rowsInPeriod == spec.amount() && spec.countsRows()) {
      close(clock);
    }
  }

  private void giveIfFirst(ValueKey key, List<?> row) {
    Long rest = resting.get(key);
    if (rest == null) {
      buffer.beginUpdate();
      give(row, clock);
      rest =
          spec.countsRows()
              ? spec.amount()
              : spec.keys().isEmpty() ? periodEnd : clock + spec.amount();
      rest(key, rest);
    }
    if (spec.countsRows() && rest == 1) {
      resting.remove(key);
      bytes -= bytesOf(key.value());
    } else if (spec.countsRows()) {
      resting.put(key, rest - 1);
    }
  }

  @Override
  protected void catchUp(long time) {
    clock = Math.max(clock, time);
    if (periodEnd == NOT_STARTED) {
      return;
    }
    while (!resting.isEmpty() && resting.values().iterator().next() <= clock) {
      ValueKey key = resting.keySet().iterator().next();
      resting.remove(key);
      bytes -= bytesOf(key.value());
    }
    while (periodEnd <= clock) {
      long periods = (clock - periodEnd) / spec.amount() + 1;
      if (held.isEmpty()) {
        periodEnd += periods * spec.amount();
      } else {
        close(periodEnd);
        periodEnd += spec.amount();
        refuseLongJump(periods);
      }
    }
  }

  private void refuseLongJump(long periods) {
    if (!held.isEmpty() && periods > context.maxWindowsPerEvent()) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "One jump in time would make OUTPUT repeat its rows more than %d times (--max-windows-per-event); give it a longer period"
              .formatted(context.maxWindowsPerEvent()));
    }
  }

  private void close(long time) {
    buffer.beginUpdate();
    List<?> latest = null;
    for (List<?> row : held.values()) {
      give(row, time);
      latest = row;
    }
    rowsInPeriod = 0;
    if (spec.mode() != OutputRateSpec.Mode.LATEST) {
      clear();
    }
    if (spec.mode() == OutputRateSpec.Mode.EACH_OR_LATEST && latest != null) {
      hold(new ValueKey(0L), latest);
    }
  }

  private void give(List<?> row, long time) {
    int next = buffer.nextRow();
    for (int column = 0; column < row.size(); column++) {
      buffer.column(column).set(next, row.get(column));
    }
    buffer.commit(time);
  }

  private void hold(ValueKey key, List<?> row) {
    List<?> replaced = held.put(key, row);
    bytes += bytesOf(row) - (replaced == null ? 0 : bytesOf(replaced));
  }

  private void rest(ValueKey key, long rest) {
    resting.put(key, rest);
    bytes += bytesOf(key.value());
  }

  private void clear() {
    held.clear();
    bytes = 0;
  }

  private static long bytesOf(@Nullable Object values) {
    return BYTES_PER_ENTRY + ValueSizes.estimate(values);
  }

  @Override
  protected void end() {
    if (rowsInPeriod > 0) {
      close(spec.countsRows() ? clock : periodEnd);
    }
  }

  @Override
  protected long ownDeadline() {
    if (periodEnd == NOT_STARTED) {
      return NO_DEADLINE;
    }
    return held.isEmpty() ? resting.values().stream().findFirst().orElse(NO_DEADLINE) : periodEnd;
  }

  @Override
  protected long ownBytes() {
    return bytes;
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeBoolean(shard == 0);
    if (shard == 0) {
      state.writeLong(clock);
      state.writeLong(periodEnd);
      state.writeLong(rowsInPeriod);
      state.writeInt(held.size());
      held.forEach(
          (key, row) -> {
            state.writeValue(key.value());
            state.writeValue(row);
          });
      state.writeInt(resting.size());
      resting.forEach(
          (key, rest) -> {
            state.writeValue(key.value());
            state.writeLong(rest);
          });
    }
  }

  @Override
  protected void read(StateReader state) {
    if (state.readBoolean()) {
      clock = state.readLong();
      periodEnd = state.readLong();
      rowsInPeriod = state.readLong();
      for (int left = state.readInt(); left > 0; left--) {
        hold(new ValueKey(state.readValue()), state.readList());
      }
      for (int left = state.readInt(); left > 0; left--) {
        rest(new ValueKey(state.readValue()), state.readLong());
      }
    }
  }
}
