package io.sluice.engine.catalog;

import io.sluice.core.spi.Field;
import io.sluice.engine.circuit.Blueprint;
import java.util.List;
import java.util.Optional;

/**
 * A materialized view or a standing query: a query that runs with no client.
 *
 * @param target for a standing query, the sink or memory stream that it writes to
 * @param cluster absent if it runs in the gateway
 */
public record Durable(
    Blueprint blueprint, Optional<ObjectName> target, Optional<ClusterPlan> cluster) {
  /** Equal for two definitions only if one can take over the state of the other. */
  String fingerprint() {
    return blueprint.fingerprint() + cluster.map(plan -> plan.stages().fingerprint()).orElse("");
  }

  public List<Field> columns() {
    return blueprint.plan().columns();
  }
}
