package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.join.Join;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CompiledCondition;
import io.sluice.planner.scan.RowStep;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.ScanStream;
import io.sluice.planner.scan.SerialStream;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the right input in a hash table, and streams the left one past it. If the table outgrows
 * memory, both go to disk as a {@link SpilledJoin}.
 *
 * @param nearest for an ASOF JOIN, which one partner a row gets
 * @param keepsTable whether the join runs many times with the same right input, which then cannot
 *     spill
 */
public record HashJoin(Join join, @Nullable Nearest nearest, Time time, boolean keepsTable)
    implements StreamOperator {

  /** Whose time a pair has. */
  public enum Time {
    LEFT,
    RIGHT,
    LATER
  }

  /** The partner whose column is next below the left row's, or next {@code above} it. */
  public record Nearest(int leftColumn, int rightColumn, boolean above, boolean orEqual)
      implements Serializable {}

  @Override
  public void open(
      List<PlanNode> inputs, FiniteRun run, ScanFilter wanted, Consumer<RowStream> reader) {
    if (keepsTable) {
      JoinTable table = run.kept(this, () -> new JoinTable(join, nearest));
      if (!table.isComplete()) {
        run.read(inputs.get(1), table::add);
        table.complete(run.context());
      }
      probe(table, inputs.get(0), run, reader);
      return;
    }
    try (SpilledJoin held = new SpilledJoin(this, run)) {
      run.read(inputs.get(1), held::addRight);
      JoinTable table = held.inMemory();
      if (table != null) {
        probe(table, inputs.get(0), run, reader);
      } else {
        reader.accept(
            new SerialStream(
                run.context(), output -> held.join(left -> run.read(inputs.get(0), left), output)));
      }
    }
  }

  private void probe(JoinTable table, PlanNode left, FiniteRun run, Consumer<RowStream> reader) {
    if (!join.type().padsRightRows()) {
      run.open(
          left,
          ScanFilter.NONE,
          rows -> reader.accept(narrowed(rows, left, table).through(new ProbeStep(this, table))));
      return;
    }
    reader.accept(
        new SerialStream(
            run.context(),
            output -> {
              JoinProbe probe = new JoinProbe(this, table, run.context(), output);
              run.open(
                  left, ScanFilter.NONE, rows -> narrowed(rows, left, table).read(probe::join));
              probe.finish();
            }));
  }

  private RowStream narrowed(RowStream rows, PlanNode left, JoinTable table) {
    return keepsTable || join.type().padsLeftRows() || !KeyLookup.suits(rows, left)
        ? rows
        : KeyLookup.narrow(
            (ScanStream) rows, join.left(), join.leftKeys(), table.keyColumns(), table.keyCount());
  }

  @Override
  public String explain() {
    return (nearest == null ? "Join " : "Join as of ")
        + join.explain()
        + ", holding the second input";
  }

  @Override
  public boolean keepsOrder() {
    return time == Time.LEFT && !join.type().padsRightRows();
  }

  /** A join that gives no right row without a partner, and so needs nothing of other left rows. */
  private record ProbeStep(HashJoin spec, JoinTable table) implements RowStep {
    private static final int MOST_PARTNERS_IN_PARALLEL = 8;

    @Override
    public Consumer<Batch> create(OperatorContext context, Consumer<Batch> output) {
      return new JoinProbe(spec, table, context, output)::join;
    }

    @Override
    public OptionalInt origin(int column) {
      boolean left =
          column == Split.ROWTIME ? spec.time == Time.LEFT : column < spec.join.left().size();
      return left ? OptionalInt.of(column) : OptionalInt.empty();
    }

    @Override
    public boolean isParallel() {
      return table.mostPartners() <= MOST_PARTNERS_IN_PARALLEL
          && (spec.join.condition() == null
              || (spec.join.condition() instanceof CompiledCondition compiled
                  && compiled.filter().isRepeatable()));
    }
  }
}
