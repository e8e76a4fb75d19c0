package io.sluice.gateway.catalog;

import io.sluice.core.spi.Field;
import io.sluice.gateway.circuit.Blueprint;
import java.util.List;
import java.util.Optional;

/**
 * A materialized view or a standing query: a query that runs with no client.
 *
 * @param target for a standing query, the sink or memory stream that it writes to
 */
public record Durable(Blueprint blueprint, Optional<ObjectName> target) {
  public List<Field> columns() {
    return blueprint.plan().columns();
  }
}
