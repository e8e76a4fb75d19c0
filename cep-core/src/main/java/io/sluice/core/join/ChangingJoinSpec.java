package io.sluice.core.join;

import io.sluice.core.keyed.StateTtl;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import java.util.List;

/**
 * Keeps the join of two results up to date. Inputs: insertions and removals; end edges are skipped,
 * and so is the removal of a row that is not there. Output: the left columns and then the right
 * ones. Each update of an input gives one update, whose removals come first and whose rows are
 * points at its time. No pair enters and leaves within one update. An outer row's padding is
 * removed when its first partner comes, and given again when its last one goes.
 *
 * @param ttl see {@link StateTtl}; the time is that of the input which is behind. A row is used
 *     when it enters, and when a row with its key enters the other input. A forgotten row's pairs
 *     stay.
 * @param inTurn for each port, whether its updates must stay in the order in which they came, as a
 *     grouping's must; one is then no earlier than the one before
 */
public record ChangingJoinSpec(Join join, Mode mode, long ttl, List<Boolean> inTurn)
    implements OperatorSpec {
  public ChangingJoinSpec(Join join, Mode mode, long ttl) {
    this(join, mode, ttl, List.of(false, false));
  }

  /** When updates are taken. */
  public enum Mode {
    /** As they come, with no need of a CTI. A late one has the time of the lower CTI. */
    IMMEDIATE,
    /**
     * In order of time, once the lower CTI has reached them. At one time, the updates that the
     * clock causes in data windows come first, and are one update; the rest follow as they came.
     */
    ORDERED,
    /**
     * As ORDERED, for two data windows over the same stream, with only filters and projections
     * around them. What one event does to both is one update, if both have come when it is taken.
     */
    ORDERED_SAME_STREAM
  }

  public List<Field> outputFields() {
    return join.outputFields();
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new ChangingJoinOperator(this, context, output);
  }

  /** A TTL alone does not count: late events are taken, and the CTI is still needed. */
  @Override
  public boolean usesTime() {
    return mode != Mode.IMMEDIATE;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return join.describe("join", inputs)
        .with("order", mode)
        .with("TTL", ttl)
        .giving(outputFields());
  }

  @Override
  public Sharding sharding() {
    return join.sharding();
  }

  @Override
  public String explain() {
    return "Join "
        + join.explain()
        + (usesTime() ? ", in order of time" : "")
        + StateTtl.explain(ttl);
  }
}
