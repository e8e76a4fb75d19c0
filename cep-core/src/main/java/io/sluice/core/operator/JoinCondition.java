package io.sluice.core.operator;

import io.sluice.core.batch.Rows;
import java.io.Serializable;

/**
 * What a pair of rows must meet besides equal keys, as plain data that is compiled where it runs.
 */
public interface JoinCondition extends Serializable {
  /** The condition, ready to run in one operator. */
  interface Matcher {
    /**
     * Tests candidate pairs, whose columns are the left row's and then the right row's. Writes the
     * numbers of those that pass into {@code passed}, in ascending order, and returns how many they
     * are. A pair that fails to be evaluated is reported as a row error and does not pass. The same
     * pair must always get the same answer, since it is tested again when it leaves.
     */
    int select(Rows pairs, int[] passed);
  }

  Matcher create(OperatorContext context);
}
