package io.sluice.core.operator;

import io.sluice.core.layout.Lineage;
import java.util.List;

/**
 * An operator that saves nothing. Unless it says otherwise, it takes late events, can run on any
 * share of the rows, and leaves the columns as they are.
 */
public interface StatelessSpec extends OperatorSpec {

  @Override
  default boolean usesTime() {
    return false;
  }

  @Override
  default Lineage describe(List<Lineage> inputs) {
    return inputs.get(0);
  }

  @Override
  default Sharding sharding() {
    return Sharding.any(column -> column);
  }
}
