package io.sluice.planner.plan;

import io.sluice.core.batch.FieldSelection;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node of a plan. */
public sealed interface PlanNode extends Serializable {
  default List<PlanNode> inputs() {
    return List.of();
  }

  /** The different scans at and below this node. */
  default List<Scan> scans() {
    return this instanceof Scan scan
        ? List.of(scan)
        : inputs().stream().flatMap(input -> input.scans().stream()).distinct().toList();
  }

  /**
   * The events of a stream.
   *
   * @param selection which parts of the declared columns are read
   */
  record Scan(StreamSchema stream, List<ScanColumn> columns, FieldSelection selection)
      implements PlanNode {}

  /** Rows that are known beforehand, and then the end. */
  record Values(List<Field> fields, List<List<@Nullable Object>> rows) implements PlanNode {}

  /** An operator, with one node for each of its ports. */
  record Step(OperatorSpec operator, @Override List<PlanNode> inputs) implements PlanNode {}

  /** An operator of a plain SELECT, which only a {@link FiniteRun} can run. */
  record Finite(FiniteOperator operator, @Override List<PlanNode> inputs) implements PlanNode {}
}
