package io.sluice.core.grouping;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import java.util.List;

/**
 * A data window and the grouping of its rows, as one operator that gives what the two would. Since
 * events leave in the order in which they entered, it looks up each one's group once, keeps only
 * the columns that it needs again, and has a constant cost for MIN and MAX too.
 *
 * @param window one that it {@link #takes}
 * @param sharded whether its state is split by group, which leaves the order of groups open
 */
public record SlidingAggregateSpec(DataWindow window, GroupAggregateSpec grouping, boolean sharded)
    implements OperatorSpec {
  public SlidingAggregateSpec(DataWindow window, GroupAggregateSpec grouping) {
    this(window, grouping, false);
  }

  /** Only the clock takes events out of a time window, so its groups need not meet. */
  public SlidingAggregateSpec shardedByGroup() {
    return new SlidingAggregateSpec(window, grouping, window instanceof DataWindow.Time);
  }

  public static boolean takes(DataWindow window) {
    return window instanceof DataWindow.Time
        || (window instanceof DataWindow.Length && window.keys().isEmpty());
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return window instanceof DataWindow.Time
        ? new TimeAggregateOperator(this, context, output)
        : createFused(context, output);
  }

  List<Integer> shardKey() {
    return sharded ? grouping.keys() : List.of();
  }

  SlidingAggregateOperator createFused(OperatorContext context, Receiver output) {
    Sliding sliding =
        window instanceof DataWindow.Time time
            ? Sliding.time(time.millis(), sharded)
            : Sliding.length(((DataWindow.Length) window).size());
    return givesRowForEachEvent()
        ? new SlidingColumnsOperator(grouping, sliding, context, output)
        : new SlidingUpdatesOperator(grouping, sliding, context, output);
  }

  private boolean givesRowForEachEvent() {
    return !grouping.outputRemovals()
        && (grouping.shape() == Shape.PER_EVENT
            || (grouping.shape() == Shape.PER_GROUP
                && grouping.keys().isEmpty()
                && window instanceof DataWindow.Length));
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {

    return grouping.describe(
        List.of(new DataWindowSpec(window, grouping.input()).describe(inputs.get(0), shardKey())));
  }

  @Override
  public Sharding sharding() {
    return sharded ? grouping.sharding() : Sharding.WHOLE;
  }

  @Override
  public String explain() {
    return grouping.explain() + " over the data window " + window.explain(grouping.input());
  }
}
