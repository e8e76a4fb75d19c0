package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.scan.ColumnTest;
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

    /**
     * The scan's column that is the first key, if the rows come out of order and have positions.
     */
    private OptionalInt scanColumn = OptionalInt.empty();

    Sorter(SortRows spec, FiniteRun run) {
      this.spec = spec;
      this.run = run;
      List<SortKey> keys = spec.keys.isEmpty() ? List.of(afterFields()) : spec.keys;
      sort = new ExternalSort(run, spec.fields, keys, spec.limit);
    }

    void read(RowStream rows) {
      if (rows instanceof ScanStream scan && spec.limit < Long.MAX_VALUE && !spec.keys.isEmpty()) {
        SortKey first = spec.keys.get(0);
        scanColumn = scan.origin(first.column());
        if (scanColumn.isPresent()) {
          sort.close();
          List<SortKey> keys = Stream.concat(spec.keys.stream(), Stream.of(afterFields())).toList();
          sort = new ExternalSort(run, Positions.beside(spec.fields), keys, spec.limit);

          new BestFirstRead(scan, scanColumn.getAsInt(), first, this).read();
          return;
        }
      }
      rows.read(sort::add);
    }

    void give(Consumer<Batch> output) {
      sort.give(scanColumn.isPresent() ? batch -> output.accept(Positions.drop(batch)) : output);
    }

    @Override
    public void add(Batch batch, long first) {
      sort.add(Positions.number(batch, first));
    }

    @Override
    public Optional<ScanFilter> narrow(ScanFilter filter, BestFirstRead.Candidate candidate) {

      Column[] last = sort.bound(candidate.split().isLost());
      if (last == null) {
        return Optional.of(filter);
      }
      SortKey key = spec.keys.get(0);
      Object bound = last[key.column()].box(0, spec.fields.get(key.column()).type());
      int order = key.compare(candidate.best(), bound);
      long position = ((LongColumn) last[spec.fields.size()]).values()[0];
      if (order > 0 || (order == 0 && spec.keys.size() == 1 && candidate.from() > position)) {
        return Optional.empty();
      }
      // A test leaves out NULLs, so there is none where they come first.
      if (bound == null || key.nullsFirst()) {
        return Optional.of(filter);
      }
      int column = scanColumn.orElseThrow();
      return Optional.of(
          filter.and(
              key.descending()
                  ? ColumnTest.between(column, bound, null)
                  : ColumnTest.between(column, null, bound)));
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
