package io.sluice.planner.translate;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Translates the inputs of the parts of a plain SELECT. */
interface FiniteInputs {
  /** The rows of a relation of which some columns are needed. */
  Relation translate(RelNode rel, ImmutableBitSet needed, Pushdown pushed);

  default Relation translate(RelNode rel, ImmutableBitSet needed) {
    return translate(rel, needed, Pushdown.NONE);
  }
}
