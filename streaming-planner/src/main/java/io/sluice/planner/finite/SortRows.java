package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.scan.BestFirstRead;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.ScanStream;
import io.sluice.planner.spill.ExternalSort;
import io.sluice.planner.spill.Positions;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Sorts by the keys, or with none by time, and gives the first {@code limit} rows. It holds not
 * many more than those, and reads only the splits of a scan that may have some.
 */
public record SortRows(List<Field> fields, List<SortKey> keys, long limit)
    implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    try (Sorter sorter = new Sorter(this, run)) {
      run.open(inputs.get(0), ScanFilter.NONE, sorter::read);
      sorter.give(output);
    }
  }

  @Override
  public boolean usesTime() {
    return keys.isEmpty();
  }

  @Override
  public String explain() {
    return "Sort by "
        + (keys.isEmpty() ? "time" : "(" + SortKey.explain(keys, fields) + ")")
        + (limit == Long.MAX_VALUE ? "" : ", keeping " + limit);
  }

  private static final class Sorter implements BestFirstRead.Ranker, AutoCloseable {
    private final SortRows spec;
    private final FiniteRun run;
    private ExternalSort sort;

    /** Whether the rows come out of order, so that their positions must break ties. */
    private boolean numbered;

    Sorter(SortRows spec, FiniteRun run) {
      this.spec = spec;
      this.run = run;
      List<SortKey> keys = spec.keys.isEmpty() ? List.of(afterFields()) : spec.keys;
      sort = new ExternalSort(run, spec.fields, keys, spec.limit);
    }

    void read(RowStream rows) {
      if (rows instanceof ScanStream scan && spec.limit < Long.MAX_VALUE && !spec.keys.isEmpty()) {
        SortKey first = spec.keys.get(0);
        OptionalInt column = scan.origin(first.column());
        if (column.isPresent()) {
          sort.close();
          List<SortKey> keys = Stream.concat(spec.keys.stream(), Stream.of(afterFields())).toList();
          sort = new ExternalSort(run, Positions.beside(spec.fields), keys, spec.limit);
          numbered = true;
          new BestFirstRead(scan, column.getAsInt(), first, this).read();
          return;
        }
      }
      rows.read(sort::add);
    }

    void give(Consumer<Batch> output) {
      sort.give(numbered ? batch -> output.accept(Positions.drop(batch)) : output);
    }

    @Override
    public void add(Batch batch, long first) {
      sort.add(Positions.number(batch, first));
    }

    @Override
    public Optional<BestFirstRead.Bound> bound(boolean exact) {
      Column[] last = sort.bound(exact);
      if (last == null) {
        return Optional.empty();
      }
      int column = spec.keys.get(0).column();
      long position = ((LongColumn) last[spec.fields.size()]).values()[0];
      return Optional.of(
          new BestFirstRead.Bound(
              last[column].box(0, spec.fields.get(column).type()),
              spec.keys.size() == 1 ? position : Long.MAX_VALUE));
    }

    @Override
    public void close() {
      sort.close();
    }

    /** The position of a row that has one, and otherwise its time. */
    private SortKey afterFields() {
      return new SortKey(spec.fields.size(), false, false);
    }
  }
}
