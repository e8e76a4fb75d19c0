package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LateMark;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Runs a {@link ViewEventsSpec}. */
final class ViewEventsOperator extends SingleInputOperator implements Stateful {
  private static final long BYTES_PER_ROW = 96;

  private final ViewEventsSpec spec;
  private final boolean corrects;
  private final OperatorContext context;

  /** By time, the rows that may still change, and how often each is there. */
  private final NavigableMap<Long, Map<ValueKey, Integer>> held = new TreeMap<>();

  /** Rows that have just entered. Mostly the next CTI passes them all, and they are never boxed. */
  private @Nullable Batch entered;

  /** The host asks for the same two deadlines after every batch. */
  private final Map<Long, Long> ctis = new HashMap<>();

  private long bytes;
  private long cti = Long.MIN_VALUE;

  /** The time of a row that this update replaces, though the end of the input had made it final. */
  private long reopened = Long.MIN_VALUE;

  ViewEventsOperator(
      ViewEventsSpec spec, boolean corrects, OperatorContext context, Receiver output) {
    super(output);
    this.spec = spec;
    this.corrects = corrects;
    this.context = context;
  }

  @Override
  public void accept(Batch batch) {
    holdEntered();
    long[] times = ((LongColumn) batch.column(spec.column())).values();
    Batch events = new Batch(batch.rows(), times);
    if (!spec.changing()) {
      give(events.filter(row -> !batch.isRemoval(row)));
    } else if (batch.removals() == null
        && reopened == Long.MIN_VALUE
        && Arrays.stream(times, 0, batch.size()).allMatch(time -> time >= cti)) {
      entered = events;
    } else {
      give(events.withRemovals(batch.removals()).filter(row -> change(batch, row, times[row])));
    }
  }

  @Override
  public void advance(long viewCti) {
    cti = Math.max(cti, spec.time().earliest(viewCti));
    if (entered != null
        && held.isEmpty()
        && Arrays.stream(entered.starts(), 0, entered.size()).allMatch(time -> time < cti)) {
      output.accept(entered);
      entered = null;
    }
    giveBefore(cti);
    output.advance(cti);
  }

  @Override
  public void finish() {
    giveBefore(Long.MAX_VALUE);
    output.finish();
  }

  @Override
  public long deadline() {
    return held.isEmpty() ? NO_DEADLINE : inputCtiFor(held.firstKey() + 1);
  }

  @Override
  public long inputCtiFor(long outputCti) {
    if (ctis.size() > 2) {
      ctis.clear();
    }
    return ctis.computeIfAbsent(outputCti, spec.time()::ctiFor);
  }

  @Override
  public long stateBytes() {
    return bytes;
  }

  @Override
  public byte[] snapshot(int shard) {
    holdEntered();
    StateWriter state = new StateWriter();
    state.writeLong(cti);
    if (shard == 0) {
      held.values().forEach(rows -> listed(rows).forEach(state::writeValue));
    }
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    StateReader state = new StateReader(saved);
    cti = Math.max(cti, state.readLong());
    while (!state.isAtEnd()) {
      List<?> row = state.readList();
      hold((Long) requireNonNull(row.get(spec.column())), row);
    }
  }

  /** True for a change that is to be passed on at once, as the time has passed its row. */
  private boolean change(Batch batch, int row, long time) {
    reopened = batch.continuesUpdate(row) ? reopened : Long.MIN_VALUE;
    if (batch.isRemoval(row) && batch.arrival(row) == Batch.NO_ARRIVAL) {
      return false;
    }
    if (time < cti && corrects) {
      return true;
    }
    if (!batch.isRemoval(row)) {
      if (time < cti || time == reopened) {
        report(batch, row, time);
      } else {
        hold(time, batch.rows().box(row, spec.input()));
      }
    } else if (time >= cti && !release(time, batch.rows().box(row, spec.input()))) {
      reopened = time;
    }
    return false;
  }

  private void give(Batch events) {
    Batch marked = events.behind(cti);
    if (marked.late() != null) {
      @Nullable LateMark[] marks = new LateMark[events.size()];
      Arrays.setAll(
          marks,
          row ->
              marked.isLate(row)
                  ? new LateMark(cti, () -> report(events, row, events.starts()[row]))
                  : null);
      output.accept(events.withLate(marks));
    } else if (events.size() > 0) {
      output.accept(events);
    }
  }

  private void report(Batch batch, int row, long time) {
    context.late(
        "the time of the view that it comes from had passed " + Instant.ofEpochMilli(time),
        () -> batch.rows().box(row, spec.input()).toString());
  }

  private void holdEntered() {
    for (int row = 0; entered != null && row < entered.size(); row++) {
      hold(entered.starts()[row], entered.rows().box(row, spec.input()));
    }
    entered = null;
  }

  private void hold(long time, List<?> row) {
    held.computeIfAbsent(time, unused -> new LinkedHashMap<>())
        .merge(new ValueKey(row), 1, Integer::sum);
    bytes += bytesOf(row);
  }

  /** False if the row is not held. */
  private boolean release(long time, List<?> row) {
    Map<ValueKey, Integer> rows = held.get(time);
    ValueKey key = new ValueKey(row);
    if (rows == null || !rows.containsKey(key)) {
      return false;
    }
    rows.computeIfPresent(key, (unused, count) -> count == 1 ? null : count - 1);
    bytes -= bytesOf(row);
    return true;
  }

  private void giveBefore(long time) {
    holdEntered();
    List<List<?>> due = new ArrayList<>();
    while (!held.isEmpty() && held.firstKey() < time) {
      due.addAll(listed(held.pollFirstEntry().getValue()));
    }
    for (int from = 0; from < due.size(); from += Batch.PREFERRED_SIZE) {
      List<List<?>> some = due.subList(from, Math.min(due.size(), from + Batch.PREFERRED_SIZE));
      some.forEach(row -> bytes -= bytesOf(row));
      Rows rows = Rows.of(spec.input(), some);
      output.accept(new Batch(rows, ((LongColumn) rows.column(spec.column())).values()));
    }
  }

  private static List<List<?>> listed(Map<ValueKey, Integer> rows) {
    List<List<?>> all = new ArrayList<>();
    rows.forEach(
        (row, count) ->
            all.addAll(Collections.nCopies(count, (List<?>) requireNonNull(row.value()))));
    return all;
  }

  private static long bytesOf(List<?> row) {
    return BYTES_PER_ROW + ValueSizes.estimate(row);
  }
}
