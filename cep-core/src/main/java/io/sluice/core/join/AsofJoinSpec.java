package io.sluice.core.join;

import io.sluice.core.keyed.StateTtl;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.text.Units;
import java.util.List;

/**
 * Pairs each left event with the latest right event of its key that starts at least {@code gap}
 * milliseconds before it; of several with one start, with the last to come. Inputs: events that
 * only enter; end edges are skipped. Output: the left columns and then the right ones, as a point
 * at the left event's start and an update of its own. It comes in order of time, once no partner
 * can come.
 *
 * <p>A late left event is lost if the right event that its key has reached is too late for it. A
 * late right event counts for the left events still to be given, and is reported if one that has
 * been given might have met it.
 *
 * @param join an inner or a left join with no condition
 * @param gap 0 for {@code >=} and 1 for {@code >}; any other where the times are shifted
 * @param ttl see {@link StateTtl}; the events of both inputs use a key
 */
public record AsofJoinSpec(Join join, long gap, long ttl) implements OperatorSpec {
  public AsofJoinSpec {
    if (join.condition() != null || join.type().padsRightRows()) {
      throw new IllegalArgumentException("Not an ASOF JOIN: " + join.explain());
    }
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new AsofJoinOperator(this, null, context, output);
  }

  /**
   * Whether a late event can change the rows that have been given. A TTL would have to be undone.
   */
  public boolean canCorrect() {
    return ttl == StateTtl.FOREVER;
  }

  /**
   * If it {@link #canCorrect}: an operator that does so until the CTI is {@code reach} past a row.
   * Such rows, which leave and enter, are marked late. Its left input may be the output of another
   * such operator with the same reach.
   */
  public Operator createCorrecting(long reach, OperatorContext context, Receiver output) {
    return new AsofJoinOperator(this, new AsofHistory(join, reach), context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return join.describe("asof-join", inputs)
        .with("gap", gap)
        .with("TTL", ttl)
        .giving(join.outputFields());
  }

  @Override
  public Sharding sharding() {
    return join.sharding();
  }

  @Override
  public String explain() {
    return "AsofJoin %s, right - left at most %s%s"
        .formatted(join.explain(), Units.DURATION.format(-gap), StateTtl.explain(ttl));
  }
}
