package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.scan.BestFirstRead;
import io.sluice.planner.scan.MergingSink;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.ScanStream;
import io.sluice.planner.spill.Positions;
import io.sluice.planner.spill.SpillingState;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Keeps the first {@code count} rows of each partition in some order, and gives them with their
 * positions. If they outgrow memory it gives those that it has and begins anew, so it may give
 * others too.
 */
final class LeadingRows extends SpillingState implements MergingSink, BestFirstRead.Ranker {
  /** The order may name the time, as {@link RowBuffer#columnsOf} places it. */
  record Spec(List<Field> fields, List<Integer> partition, List<SortKey> order, int count) {}

  private final Spec spec;
  private final Consumer<Batch> output;
  private PartitionLeaders leaders;
  private long seen;

  /** The scan's column that is the partition, while the scan is read from its best splits on. */
  private int scanColumn;

  LeadingRows(FiniteRun run, Spec spec, Consumer<Batch> output) {
    super(run);
    this.spec = spec;
    this.output = output;
    leaders = new PartitionLeaders(spec);
  }

  /** Reads all the rows, and gives the leading ones. */
  void read(RowStream rows) {
    if (!(rows instanceof ScanStream scan && readBestFirst(scan))) {
      rows.read(this);
    }
    flush();
  }

  @Override
  public void accept(Batch batch) {
    add(batch, seen);
    seen += batch.size();
  }

  @Override
  public void add(Batch batch, long first) {
    leaders.add(batch, first);
    if (mustSpill()) {
      flush();
    }
  }

  /**
   * Only partitions that still lack a better row are wanted, so a dictionary can rule out a
   * segment.
   */
  @Override
  public Optional<ScanFilter> narrow(ScanFilter filter, BestFirstRead.Candidate candidate) {
    Object best = candidate.best();
    boolean wantsNoNull =
        leaders.isSettled(null, best)
            || candidate
                .split()
                .statistics(scanColumn)
                .filter(values -> values.nulls() == 0)
                .isPresent();
    return Optional.of(
        wantsNoNull
            ? filter.and(ColumnTest.unless(scanColumn, key -> leaders.isSettled(key, best)))
            : filter);
  }

  /** Splits differ much only in their times, which a schemaless stream has as ANY. */
  private boolean readBestFirst(ScanStream scan) {
    if (spec.partition.size() != 1
        || spec.order.isEmpty()
        || spec.order.get(0).column() == spec.fields.size()) {
      return false;
    }
    SortKey first = spec.order.get(0);
    OptionalInt time = scan.origin(first.column());
    OptionalInt partition = scan.origin(spec.partition.get(0));
    TypeKind ordered = spec.fields.get(first.column()).type().kind();
    TypeKind parted = spec.fields.get(spec.partition.get(0)).type().kind();
    if (time.isEmpty()
        || partition.isEmpty()
        || !(ordered == TypeKind.DATETIME || ordered == TypeKind.BIGINT || ordered == TypeKind.ANY)
        || !(parted == TypeKind.STRING || parted == TypeKind.ANY || parted.isInteger())) {
      return false;
    }
    scanColumn = partition.getAsInt();
    new BestFirstRead(scan, time.getAsInt(), first, this).read();
    return true;
  }

  /** Gives the rows that it has, and forgets them. */
  void flush() {
    leaders.give(output);
    leaders = new PartitionLeaders(spec);
  }

  @Override
  public Optional<Partial> newPartial(OperatorContext context) {
    PartitionLeaders own = new PartitionLeaders(spec);
    return Optional.of(
        new Partial() {
          private long rows;

          @Override
          public void add(Batch batch) {
            own.add(batch, rows);
            rows += batch.size();
          }

          @Override
          public long bytes() {
            return own.bytes();
          }

          @Override
          public void merge() {
            own.give(batch -> accept(Positions.drop(batch)));
          }
        });
  }

  @Override
  public long bytes() {
    return leaders.bytes();
  }

  @Override
  protected void free() {
    leaders = new PartitionLeaders(spec);
  }
}
