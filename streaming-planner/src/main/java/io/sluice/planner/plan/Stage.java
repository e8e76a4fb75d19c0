package io.sluice.planner.plan;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A part of a plan that runs as one piece, on one task or on many. Its rows come from one scan, or
 * through {@link PlanNode.Exchange}s from other stages.
 *
 * @param keyNames for {@code EXPLAIN}
 */
public record Stage(Placement placement, String keyNames, PlanNode root) implements Serializable {
  /** Which rows each of its tasks gets. */
  public enum Placement {
    /** Those of some partitions of its stream. It keeps no state, and leaves the CTI as it is. */
    PARTITIONS,
    /** Those whose keys are in some of the shards. */
    KEYS,
    /** Those of one task of each stage before it. */
    ANYWHERE,
    ONE_TASK
  }

  /** In the order of {@link Pipeline#ports}. */
  public List<PlanNode.Exchange> exchanges() {
    return exchangesOf(root).toList();
  }

  private static Stream<PlanNode.Exchange> exchangesOf(PlanNode node) {
    return node instanceof PlanNode.Exchange exchange
        ? Stream.of(exchange)
        : node.inputs().stream().flatMap(Stage::exchangesOf);
  }
}
