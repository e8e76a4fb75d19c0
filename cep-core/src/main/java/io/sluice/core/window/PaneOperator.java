package io.sluice.core.window;

import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** Aggregates points as they come, in a table for each window of a grid. */
final class PaneOperator extends SingleInputOperator {
  private final class Pane {
    final KeyTable keys = new KeyTable(Keys.fields(spec.input(), spec.keys()));
    final Aggregates aggregates = new Aggregates(spec.calls(), spec.input(), context);
    final long from;
    final long to;

    Pane(long window) {
      from = grid.start(window);
      to = grid.end(window);
    }

    long bytes() {
      return keys.bytes() + aggregates.bytes(keys.size());
    }
  }

  private final WindowAggregateSpec spec;
  private final Grid grid;
  private final OperatorContext context;
  private final OutputBuffer buffer;
  private final NavigableMap<Long, Pane> panes = new TreeMap<>();
  private long bytes;

  PaneOperator(WindowAggregateSpec spec, Grid grid, OperatorContext context, Receiver output) {
    super(output);
    this.spec = spec;
    this.grid = grid;
    this.context = context;
    buffer = new OutputBuffer(spec.outputFields(), context, output);
  }

  @Override
  public void accept(Batch batch) {
    Column[] input = batch.rows().columns().toArray(new Column[0]);
    Column[] key = Keys.columns(batch.rows(), spec.keys());
    long[] starts = batch.starts();
    int[] slots = new int[batch.size()];
    int to = 0;
    while (to < batch.size()) {
      int from = to;
      Pane pane = panes.computeIfAbsent(grid.lastStartingBy(starts[from]), Pane::new);
      while (to < batch.size() && starts[to] >= pane.from && starts[to] < pane.to) {
        to++;
      }
      bytes -= pane.bytes();
      pane.keys.addAll(key, from, to, slots);
      pane.aggregates.reserve(pane.keys.size() - 1);
      pane.aggregates.addAll(slots, input, from, to);
      bytes += pane.bytes();
    }
  }

  @Override
  public void advance(long cti) {
    close(cti);
    buffer.advance(cti);
  }

  @Override
  public void finish() {
    close(Long.MAX_VALUE);
    buffer.finish();
  }

  private void close(long cti) {
    int bounds = spec.keys().size() + spec.calls().size();
    while (!panes.isEmpty() && deadline() <= cti) {
      Pane pane = panes.pollFirstEntry().getValue();
      bytes -= pane.bytes();
      buffer.beginUpdate();
      IntFunction<String> shown = slot -> pane.keys.box(slot).toString();
      for (int slot = 0; slot < pane.keys.size(); slot++) {
        int row = buffer.nextRow(pane.keys.columns(), slot);
        buffer.column(bounds).setLong(row, pane.from);
        buffer.column(bounds + 1).setLong(row, pane.to);
        if (pane.aggregates.results(slot, buffer, spec.keys().size(), shown)) {
          buffer.commit(pane.to - 1);
        }
      }
    }
  }

  @Override
  public long deadline() {
    return panes.isEmpty() ? NO_DEADLINE : panes.firstEntry().getValue().to;
  }

  @Override
  public long stateBytes() {
    return bytes;
  }

  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    panes.forEach(
        (window, pane) -> {
          for (int slot = 0; slot < pane.keys.size(); slot++) {
            if (pane.keys.shard(slot) == shard) {
              state.writeBoolean(true);
              state.writeLong(window);
              state.writeValue(pane.keys.box(slot));
              pane.aggregates.write(slot, state);
            }
          }
        });
    state.writeBoolean(false);
    return state.toBytes();
  }

  @Override
  public void restore(int shard, byte[] saved) {
    StateReader state = new StateReader(saved);
    while (state.readBoolean()) {
      Pane pane = panes.computeIfAbsent(state.readLong(), Pane::new);
      bytes -= pane.bytes();
      pane.aggregates.read(pane.keys.add(state.readList()), state);
      bytes += pane.bytes();
    }
  }
}
