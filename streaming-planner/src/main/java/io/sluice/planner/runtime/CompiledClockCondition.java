package io.sluice.planner.runtime;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.DataType;
import io.sluice.core.temporal.ClockCondition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A temporal filter's tests.
 *
 * @param tests filters a row or computes its flags, from its columns and then the time
 * @param thresholds all that the outcome depends on the time through
 */
public record CompiledClockCondition(CalcSpec tests, List<ClockThreshold> thresholds)
    implements ClockCondition {
  @Override
  public Evaluator create(Column[] row, OperatorContext context) {
    return new Run(this, row, context);
  }

  private static final class Run implements Evaluator {
    private final OperatorContext context;
    private final Column[] row;
    private final long[] time;
    private final CalcPrograms programs;
    private final List<ThresholdSearch> searches;
    private final ColumnBuilder[] flags;
    private final int[] selected = new int[1];
    private final LongConsumer noteFlip = this::note;
    private long[] flips = {};

    Run(CompiledClockCondition condition, Column[] row, OperatorContext context) {
      this.context = context;
      this.row = row;
      this.time = ((LongColumn) row[row.length - 1]).values();
      this.programs = new CalcPrograms(condition.tests, List.of());
      this.searches =
          condition.thresholds.stream().map(each -> new ThresholdSearch(each, row)).toList();
      this.flags =
          condition.tests.outputs().stream()
              .map(type -> new ColumnBuilder(type, 1))
              .toArray(ColumnBuilder[]::new);
    }

    @Override
    public long[] flips(long now) {
      flips = new long[0];
      for (ThresholdSearch search : searches) {
        search.find(now, noteFlip);
      }
      Arrays.sort(flips);
      return flips;
    }

    @Override
    public @Nullable List<@Nullable Object> outcome(long at, boolean reports) {
      time[0] = at;
      int passed =
          reports
              ? programs.run(new Rows(1, Arrays.asList(row)), time, flags, selected, context)
              : programs
                  .programFor(row, 1)
                  .run(row, time, 1, flags, selected, (unused, failure) -> {});
      if (passed == 0) {
        return null;
      }
      List<@Nullable Object> values = new ArrayList<>(flags.length);
      for (ColumnBuilder flag : flags) {
        values.add(flag.build().box(0, DataType.BOOLEAN));
      }
      return values;
    }

    private void note(long flip) {
      flips = Arrays.copyOf(flips, flips.length + 1);
      flips[flips.length - 1] = flip;
    }
  }
}
