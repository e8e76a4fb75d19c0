package io.sluice.core.operator;

import io.sluice.core.layout.Lineage;
import java.io.Serializable;
import java.util.List;

/** An operator as plain, immutable data, so that a plan can be shipped to where it runs. */
public interface OperatorSpec extends Serializable {
  Operator create(OperatorContext context, Receiver output);

  /**
   * Whether it uses time or order, so that late events must come marked. Yes is the safe answer.
   */
  default boolean usesTime() {
    return true;
  }

  /**
   * Declares the state that its operator saves, if any, and traces the columns of its output. With
   * no state it returns its input with the new columns; otherwise see {@link StateDescriptor#of}.
   * Labels and display text must be no part of it.
   */
  Lineage describe(List<Lineage> inputs);

  default Sharding sharding() {
    return Sharding.WHOLE;
  }

  /** One line for {@code EXPLAIN}. */
  String explain();
}
