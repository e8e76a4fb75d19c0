package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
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
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Runs a {@link ViewEventsSpec}. */
final class ViewEventsOperator extends SingleInputOperator implements Stateful {
  private static final long BYTES_PER_ROW = 96;

  private final ViewEventsSpec spec;
  private final OperatorContext context;

  /** By time, the rows that may still change, and how often each is there. */
  private final NavigableMap<Long, Map<ValueKey, Integer>> held = new TreeMap<>();

  /** The host asks for the same two deadlines after every batch. */
  private final Map<Long, Long> ctis = new HashMap<>();

  private long bytes;
  private long cti = Long.MIN_VALUE;

  /** The time of a row that this update replaces, though the end of the input had made it final. */
  private long reopened = Long.MIN_VALUE;

  ViewEventsOperator(ViewEventsSpec spec, OperatorContext context, Receiver output) {
    super(output);
    this.spec = spec;
    this.context = context;
  }

  @Override
  public void accept(Batch batch) {
    long[] times = ((LongColumn) batch.column(spec.column())).values();
    if (spec.changing()) {
      for (int row = 0; row < batch.size(); row++) {
        change(batch, row, times[row]);
      }
      return;
    }
    Batch events =
        new Batch(batch.rows(), times)
            .filter(row -> !batch.isRemoval(row) && isOnTime(batch, row, times[row]));
    if (events.size() > 0) {
      output.accept(events);
    }
  }

  @Override
  public void advance(long viewCti) {
    cti = Math.max(cti, spec.time().earliest(viewCti));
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

  private void change(Batch batch, int row, long time) {
    reopened = batch.continuesUpdate(row) ? reopened : Long.MIN_VALUE;
    if (!batch.isRemoval(row)) {
      if (isOnTime(batch, row, time)) {
        hold(time, batch.rows().box(row, spec.input()));
      }
    } else if (time >= cti
        && batch.arrival(row) != Batch.NO_ARRIVAL
        && !release(time, batch.rows().box(row, spec.input()))) {
      reopened = time;
    }
  }

  private boolean isOnTime(Batch batch, int row, long time) {
    boolean onTime = time >= cti && time != reopened;
    if (!onTime) {
      context.late(
          "the time of the view that it comes from had passed " + Instant.ofEpochMilli(time),
          () -> batch.rows().box(row, spec.input()).toString());
    }
    return onTime;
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
