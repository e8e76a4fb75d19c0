package io.sluice.planner.plan;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.Rows;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node of a plan. */
public sealed interface PlanNode extends Serializable {
  default List<PlanNode> inputs() {
    return List.of();
  }

  /** Those inputs that can make it give rows: all but the table of a temporal join. */
  default List<PlanNode> drivingInputs() {
    return this instanceof Step step && step.operator() instanceof TemporalJoinSpec
        ? inputs().subList(0, TemporalJoinSpec.TABLE_PORT)
        : inputs();
  }

  /** This node, and those below it whose rows can make it give any. */
  default Stream<PlanNode> drivingNodes() {
    return Streams.stream(
        Traverser.<PlanNode>forTree(PlanNode::drivingInputs).depthFirstPreOrder(this));
  }

  /** The scans among the {@link #drivingNodes}. */
  default Stream<Scan> drivingScans() {
    return drivingNodes().filter(Scan.class::isInstance).map(Scan.class::cast);
  }

  /** The different scans at and below this node. Each run of a kept plan asks several times. */
  default List<Scan> scans() {
    List<Scan> found = new ArrayList<>();
    addScans(found);
    return found.size() < 2 ? List.copyOf(found) : found.stream().distinct().toList();
  }

  private void addScans(List<Scan> found) {
    if (this instanceof Scan scan) {
      found.add(scan);
    }
    for (PlanNode input : inputs()) {
      input.addScans(found);
    }
  }

  /**
   * The events of a stream.
   *
   * @param selection which parts of the declared columns are read
   */
  record Scan(StreamSchema stream, List<ScanColumn> columns, FieldSelection selection)
      implements PlanNode {}

  /** Rows that are known beforehand, and then the end. */
  record Values(List<Field> fields, List<List<@Nullable Object>> rows) implements PlanNode {
    Batch batch() {
      return new Batch(Rows.of(fields, rows), new long[rows.size()]);
    }
  }

  /** An operator, with one node for each of its ports. */
  record Step(OperatorSpec operator, @Override List<PlanNode> inputs) implements PlanNode {}

  /**
   * Where the rows of one {@link Stage} pass to the next.
   *
   * @param key the columns whose shard says which task gets a row, if the next stage has a key
   * @param usesTime whether an operator after it uses time or order
   * @param joinsWindows whether the parts of a window, which several tasks give, must be made one
   *     update again
   */
  record Exchange(Stage from, List<Integer> key, boolean usesTime, boolean joinsWindows)
      implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
      return List.of(from.root());
    }
  }

  /** An operator of a plain SELECT, which only a {@link FiniteRun} can run. */
  record Finite(FiniteOperator operator, @Override List<PlanNode> inputs) implements PlanNode {}
}
