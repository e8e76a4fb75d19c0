package io.sluice.core.join;

import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import io.sluice.core.text.Units;
import java.util.List;

/**
 * Pairs the events for which {@code right.start - left.start} is within {@code [lower, upper]}, in
 * milliseconds; {@code Long.MIN_VALUE} and {@code Long.MAX_VALUE} leave a side open. With {@code
 * [0, 0]} it joins the results of equal windows. Inputs: events that only enter; end edges are
 * skipped, and late ones lost if both CTIs have passed them. Output: the left columns and then the
 * right ones, as rows that only enter, each an update of its own.
 *
 * <p>A pair is given as soon as both its events have come, as a point at the later start. So the
 * rows do not depend on how the inputs interleave, and only their order does. The place of padded
 * rows among the others also depends on when the CTIs come. An event is freed, and padded if it is
 * outer and found no partner, once the lower CTI has passed the last time at which a partner could
 * start, or both inputs have ended. A padded row is a point at its event's start, and the CTI is
 * held back as far as that needs.
 */
public record IntervalJoinSpec(Join join, long lower, long upper) implements OperatorSpec {
  /** Beyond the distance of any two times, and far from overflow when added to one. */
  public static final long UNBOUNDED = 1L << 60;

  public IntervalJoinSpec {
    lower = Math.max(-UNBOUNDED, Math.min(lower, UNBOUNDED));
    upper = Math.max(-UNBOUNDED, Math.min(upper, UNBOUNDED));
  }

  public List<Field> outputFields() {
    return join.outputFields();
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new IntervalJoinOperator(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return join.describe("interval-join", inputs)
        .with("bounds", lower, upper)
        .giving(outputFields());
  }

  @Override
  public Sharding sharding() {
    return join.sharding();
  }

  @Override
  public String explain() {
    return "IntervalJoin %s, right - left in [%s, %s]"
        .formatted(join.explain(), explain(lower), explain(upper));
  }

  private static String explain(long bound) {
    return Math.abs(bound) == UNBOUNDED ? "unbounded" : Units.DURATION.format(bound);
  }
}
