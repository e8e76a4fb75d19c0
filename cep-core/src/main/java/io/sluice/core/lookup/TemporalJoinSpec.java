package io.sluice.core.lookup;

import io.sluice.core.join.Join;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins each row of port 0 with the rows that the changes at port 1 have left in a table so far. A
 * change gives no row, and the table's time and end mean nothing. Output: the columns of {@code
 * join}. Rows keep their order, lifetime and marks, and the partners of one are in ascending order.
 *
 * @param join INNER or LEFT. The right keys are the table's first columns.
 * @param summary what takes the place of a row's partners, if anything
 */
public record TemporalJoinSpec(Join join, Pinning pinning, @Nullable PartnerSummary summary)
    implements OperatorSpec {
  public static final int TABLE_PORT = 1;

  public TemporalJoinSpec(Join join, Pinning pinning) {
    this(join, pinning, null);
  }

  public TemporalJoinSpec giving(PartnerSummary newSummary) {
    return new TemporalJoinSpec(join, pinning, newSummary);
  }

  /** Which rows of port 0 come again, and must then get the partners that they had. */
  public enum Pinning {
    NONE,
    /** A start edge, as its end edge. */
    EDGES,
    /** Any row, as its removal. */
    REMOVALS
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new TemporalJoinOperator(this, context, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    List<ColumnLineage> left = inputs.get(0).columns();
    List<ColumnLineage> table = inputs.get(TABLE_PORT).columns();
    StateDescriptor.Builder state =
        StateDescriptor.of("temporal-join", 1, inputs)
            .with("table columns", table)
            .with("key", join.rightKeys())
            .with("pinned rows", pinning);
    if (summary != null) {
      List<ColumnLineage> columns = describeOutput(inputs.get(0), table);
      return (pinning == Pinning.NONE ? state : state.with("columns", columns)).passing(columns);
    }
    if (pinning == Pinning.REMOVALS) {
      return state.with("type", join.type()).with("columns", left).giving(join.outputFields());
    }
    return state.passing(describeOutput(inputs.get(0), table));
  }

  List<ColumnLineage> describeOutput(Lineage left, List<ColumnLineage> table) {
    List<ColumnLineage> pairs = Stream.concat(left.columns().stream(), table.stream()).toList();
    return summary == null ? pairs : summary.describe(left, pairs);
  }

  @Override
  public Sharding sharding() {
    return new Sharding(Sharding.Kind.WHOLE, List.of(), "", Sharding.leading(join.left()));
  }

  @Override
  public String explain() {
    return "Temporal join " + join.explain() + PartnerSummary.explain(summary);
  }
}
