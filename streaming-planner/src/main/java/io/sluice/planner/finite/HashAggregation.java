package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.Keys;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.scan.MergingSink;
import io.sluice.planner.scan.RowStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Aggregates one input into the groups of one or more grouping sets. */
final class HashAggregation implements MergingSink, AutoCloseable {
  /** Other threads go on summing up rows while that leaves at most one group for so many. */
  private static final int ROWS_PER_GROUP = 4;

  /** Another thread makes the groups of a whole batch for each grouping set before it can stop. */
  private static final long MEMORY_PER_FURTHER_SET = 8 << 20;

  /** A stage, and the columns of the input that it takes: so many keys, and then the arguments. */
  private record Side(List<Integer> columns, int keyCount, BatchStage stage) {
    /** Each of these aggregates skips a row with a NULL argument. */
    void add(Batch input) {
      Column[] taken = Keys.columns(input.rows(), columns);
      Column[] arguments = Arrays.copyOfRange(taken, keyCount, taken.length);
      Batch rows = new Batch(new Rows(input.size(), List.of(taken)), input.starts());
      boolean complete = Stream.of(arguments).allMatch(column -> column.nulls() == null);
      stage.add(complete ? rows : rows.filter(row -> !Keys.hasNull(arguments, row)));
    }
  }

  private final List<GroupLayout> layouts;
  private final List<SpillingGroups> sets = new ArrayList<>();
  private final List<Side> sides = new ArrayList<>();
  private volatile boolean wantsPartials;

  HashAggregation(FiniteRun run, List<GroupLayout> layouts) {
    this.layouts = layouts;
    wantsPartials =
        layouts.stream().allMatch(GroupLayout::mergesExactly)
            && (layouts.size() - 1) * MEMORY_PER_FURTHER_SET <= run.context().memoryAllowance();
    for (GroupLayout layout : layouts) {
      SpillingGroups groups = new SpillingGroups(run, layout);
      sets.add(groups);
      for (int call = 0; call < layout.calls().size(); call++) {
        if (layout.route(call) != GroupLayout.Route.DIRECT) {
          sides.add(
              new Side(
                  layout.stageColumns(call),
                  layout.keys().size(),
                  newStage(run, layout, call, groups)));
        }
      }
    }
  }

  /** Reads all the rows, or of a scan those that its statistics do not answer for. */
  void read(RowStream rows) {
    Optional<StatisticsRead> shortcut =
        layouts.size() == 1
            ? StatisticsRead.of(rows, layouts.get(0), sets.get(0))
            : Optional.empty();
    shortcut.ifPresentOrElse(reader -> reader.read(this), () -> rows.read(this));
  }

  /** Gives the keys and then the results of one set, after the last row. */
  void give(int set, Consumer<Batch> output) {
    for (Side side : sides) {
      side.stage.finish();
      side.stage.close();
    }
    sides.clear();
    try (SpillingGroups groups = sets.get(set)) {
      groups.give(output);
    }
  }

  @Override
  public void accept(Batch batch) {
    for (SpillingGroups set : sets) {
      set.change(groups -> groups.add(batch));
    }
    for (Side side : sides) {
      side.add(batch);
    }
  }

  @Override
  public Optional<Partial> newPartial(OperatorContext context) {
    return wantsPartials ? Optional.of(new PartialGroups(context)) : Optional.empty();
  }

  @Override
  public void close() {
    sides.forEach(side -> side.stage.close());
    sets.forEach(SpillingGroups::close);
  }

  private static BatchStage newStage(
      FiniteRun run, GroupLayout layout, int call, SpillingGroups groups) {
    Consumer<Batch> output = batch -> groups.change(held -> held.addTo(call, batch));
    return switch (layout.route(call)) {
      case DISTINCT ->
          new Deduplicator(
              run,
              layout.stageOutput(call),
              batch -> output.accept(inOneSpelling(batch, layout, call)));
      case SORTED -> new OrderStatistics(run, layout, call, output);
      case EXTREME -> new ExtremeRows(run, layout, call, output);
      case DIRECT -> throw new IllegalArgumentException("The call has no stage");
    };
  }

  /** The rows of a call's stage, with each whole number among its ANY arguments as a Long. */
  private static Batch inOneSpelling(Batch batch, GroupLayout layout, int call) {
    List<Field> fields = layout.stageOutput(call);
    List<Column> columns = new ArrayList<>(batch.rows().columns());
    for (int column = layout.keys().size(); column < fields.size(); column++) {
      if (fields.get(column).type().kind() == TypeKind.ANY) {
        ColumnBuilder values = new ColumnBuilder(DataType.ANY, batch.size());
        for (int row = 0; row < batch.size(); row++) {
          Object value = columns.get(column).box(row, DataType.ANY);
          values.set(row, value == null ? null : Values.wholeAsLong(value));
        }
        columns.set(column, values.build());
      }
    }
    return batch.withRows(new Rows(batch.size(), columns));
  }

  private final class PartialGroups implements Partial {
    private final List<HashGroups> own;
    private long rows;

    PartialGroups(OperatorContext context) {
      own = layouts.stream().map(layout -> new HashGroups(layout, context)).toList();
    }

    @Override
    public void add(Batch batch) {
      own.forEach(groups -> groups.add(batch));
      rows += batch.size();
    }

    @Override
    public long bytes() {
      return own.stream().mapToLong(HashGroups::bytes).sum();
    }

    @Override
    public void merge() {
      for (int set = 0; set < own.size(); set++) {
        HashGroups later = own.get(set);
        sets.get(set).change(groups -> groups.merge(later));
        if (rows >= Batch.PREFERRED_SIZE && later.size() > rows / ROWS_PER_GROUP) {
          wantsPartials = false;
        }
      }
    }
  }
}
