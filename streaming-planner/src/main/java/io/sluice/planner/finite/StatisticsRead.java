package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Values;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.KeyTable;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.ScanStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Answers COUNT, MIN and MAX of a whole scan from its statistics, and reads the splits that have
 * none.
 */
final class StatisticsRead {
  private static final int NO_COLUMN = Integer.MIN_VALUE;

  private final ScanStream scan;
  private final GroupLayout layout;
  private final SpillingGroups total;

  /** For each call the column of the split that it reads. */
  private final int[] columns;

  private final List<Split> unanswered = new ArrayList<>();

  /** Splits with bounds but no count, such as lost events, which may not matter to the result. */
  private final List<Split> bounded = new ArrayList<>();

  private StatisticsRead(ScanStream scan, GroupLayout layout, SpillingGroups total, int[] columns) {
    this.scan = scan;
    this.layout = layout;
    this.total = total;
    this.columns = columns;
  }

  static Optional<StatisticsRead> of(RowStream rows, GroupLayout layout, SpillingGroups total) {
    if (!(rows instanceof ScanStream scan)
        || !layout.keys().isEmpty()
        || layout.timed()
        || !scan.keepsAllRows()) {
      return Optional.empty();
    }
    int[] columns = new int[layout.calls().size()];
    for (int number = 0; number < columns.length; number++) {
      AggregateCall call = layout.calls().get(number);
      if (isCount(call) ? call.distinct() || call.arguments().size() > 1 : direction(call) == 0) {
        return Optional.empty();
      }
      columns[number] =
          call.arguments().isEmpty()
              ? NO_COLUMN
              : scan.origin(call.arguments().get(0)).orElseThrow();
    }
    return Optional.of(new StatisticsRead(scan, layout, total, columns));
  }

  /** The {@code rest} adds rows to the total. */
  void read(Consumer<Batch> rest) {
    total.change(groups -> visit(scan.split(), groups));
    read(unanswered, rest);
    total.change(groups -> bounded.removeIf(split -> isBeaten(split, groups)));
    read(bounded, rest);
  }

  private void read(List<Split> splits, Consumer<Batch> rest) {
    if (!splits.isEmpty()) {
      scan.over(splits.size() == 1 ? splits.get(0) : CompositeSplit.of(splits), ScanFilter.NONE)
          .read(rest);
    }
  }

  private void visit(Split split, HashGroups groups) {
    OptionalLong rows = split.rows();
    List<ColumnStatistics> known = statistics(split);
    if (known != null
        && rows.isPresent()
        && IntStream.range(0, columns.length).allMatch(call -> isExact(call, known.get(call)))) {
      for (int call = 0; call < columns.length; call++) {
        add(call, rows.getAsLong(), known.get(call), groups.call(call));
      }
      return;
    }
    Optional<List<Split>> parts = split.parts(ScanFilter.NONE);
    if (parts.isPresent()) {
      scan.host().checkAlive();
      parts.get().forEach(part -> visit(part, groups));
    } else {
      (known != null && rows.isEmpty() ? bounded : unanswered).add(split);
    }
  }

  /** Those of each call's column, if all are known. */
  private @Nullable List<ColumnStatistics> statistics(Split split) {
    List<ColumnStatistics> all = new ArrayList<>(columns.length);
    for (int column : columns) {
      Optional<ColumnStatistics> known =
          column == NO_COLUMN ? Optional.of(ColumnStatistics.NO_ROWS) : split.statistics(column);
      if (known.isEmpty()) {
        return null;
      }
      all.add(known.get());
    }
    return all;
  }

  /** Statistics do not tell -0.0 from 0.0, nor 1.0 from 1 in an ANY column, but MIN and MAX do. */
  private boolean isExact(int call, ColumnStatistics values) {
    if (!(extreme(call, values) instanceof Double real)) {
      return true;
    }
    return real != 0 && (argument(call).type().kind() != TypeKind.ANY || real != Math.rint(real));
  }

  private void add(int call, long rows, ColumnStatistics values, Aggregates running) {
    if (isCount(layout.calls().get(call))) {
      running.addCount(0, rows - values.nulls());
      return;
    }
    ColumnBuilder value = new ColumnBuilder(argument(call).type(), 1);
    value.set(0, extreme(call, values));
    Column[] input = new Column[layout.input().size()];
    Arrays.fill(input, value.build());
    running.add(0, input, 0);
  }

  /** Whether each call has a result that no value within the split's bounds would change. */
  private boolean isBeaten(Split split, HashGroups groups) {
    List<ColumnStatistics> bounds = requireNonNull(statistics(split));
    for (int call = 0; call < columns.length; call++) {
      if (isCount(layout.calls().get(call))) {
        return false;
      }
      ColumnBuilder[] result = {new ColumnBuilder(argument(call).type(), 1)};
      groups.call(call).results(0, new KeyTable(List.of()), result, 0, 0);
      Object best = result[0].build().box(0, argument(call).type());
      Object rival = extreme(call, bounds.get(call));
      if (!(best instanceof Long && rival instanceof Long)
          || direction(layout.calls().get(call)) * Values.compare(rival, best) > 0) {
        return false;
      }
    }
    return true;
  }

  private @Nullable Object extreme(int call, ColumnStatistics values) {
    int direction = direction(layout.calls().get(call));
    if (direction == 0) {
      return null;
    }
    return direction > 0 ? values.max() : values.min();
  }

  private Field argument(int call) {
    return layout.input().get(layout.calls().get(call).arguments().get(0));
  }

  private static boolean isCount(AggregateCall call) {
    return call.kind() == AggregateKind.COUNT;
  }

  private static int direction(AggregateCall call) {
    return switch (call.kind()) {
      case MAX -> 1;
      case MIN -> -1;
      default -> 0;
    };
  }
}
