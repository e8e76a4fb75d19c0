package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.window.Grid;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.core.window.WindowSpec;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.scan.RowStep;
import io.sluice.planner.spill.ExternalSort;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Gives what the operator of an aggregate in tumbling windows would, as a grouping by window and
 * key, which can use all processors and spill.
 */
public record TumblingGroups(WindowAggregateSpec spec) implements FiniteOperator {
  private static final Field START = new Field("window_start", DataType.DATETIME);

  /** Whether each event is in one window, and all count. */
  public static boolean canRun(WindowAggregateSpec spec) {
    return spec.window() instanceof Window.Tumble
        && !spec.lifetimes()
        && spec.visible() == WindowSpec.ALL_VISIBLE;
  }

  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    Grid grid = new Grid((Window.Fixed) spec.window());
    GroupLayout layout =
        new GroupLayout(
            Stream.concat(spec.input().stream(), Stream.of(START)).toList(),
            Stream.concat(spec.keys().stream(), Stream.of(spec.input().size())).toList(),
            spec.calls(),
            false);
    RowStep windows = (context, next) -> batch -> next.accept(withStarts(grid, batch));
    List<SortKey> byWindow = List.of(new SortKey(spec.keys().size(), false, false));
    try (HashAggregation groups = new HashAggregation(run, List.of(layout));
        ExternalSort sort =
            new ExternalSort(run, layout.outputFields(), byWindow, Long.MAX_VALUE)) {
      run.open(inputs.get(0), ScanFilter.NONE, rows -> groups.read(rows.through(windows)));
      groups.give(0, sort::add);
      sort.give(batch -> output.accept(withBounds(grid, batch)));
    }
  }

  @Override
  public boolean usesTime() {
    return true;
  }

  @Override
  public String explain() {
    return spec.explain();
  }

  private static Batch withStarts(Grid grid, Batch batch) {
    long[] times = batch.starts();
    long[] starts = new long[batch.size()];
    for (int row = 0; row < starts.length; ) {
      long window = grid.firstEndingAfter(times[row]);
      long start = grid.start(window);
      long end = grid.end(window);
      do {
        starts[row++] = start;
      } while (row < starts.length && times[row] >= start && times[row] < end);
    }
    return new Batch(
        batch.rows().beside(new Rows(starts.length, List.of(new LongColumn(starts, null)))), times);
  }

  /** A window's rows have its last millisecond as their time. */
  private Batch withBounds(Grid grid, Batch groups) {
    List<Column> columns = new ArrayList<>(groups.rows().columns());
    LongColumn starts = (LongColumn) columns.remove(spec.keys().size());
    long[] ends = new long[groups.size()];
    long[] times = new long[groups.size()];
    for (int row = 0; row < ends.length; row++) {
      ends[row] = grid.end(grid.firstEndingAfter(starts.values()[row]));
      times[row] = ends[row] - 1;
    }
    columns.add(starts);
    columns.add(new LongColumn(ends, null));
    return new Batch(new Rows(groups.size(), columns), times);
  }
}
