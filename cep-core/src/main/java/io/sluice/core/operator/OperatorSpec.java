package io.sluice.core.operator;

import java.io.Serializable;

/** An operator as plain, immutable data, so that a plan can be shipped to where it runs. */
public interface OperatorSpec extends Serializable {
  Operator create(OperatorContext context, Receiver output);

  /** Whether the operator uses time or order, so that no late event may reach it. */
  boolean usesTime();

  /**
   * Raised when the encoding of the operator's state changes, so that older state is not restored.
   */
  default int stateVersion() {
    return 1;
  }

  default Sharding sharding() {
    return Sharding.WHOLE;
  }

  /** One line for {@code EXPLAIN}. */
  String explain();
}
