package io.sluice.core.relational;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.relational.GroupAggregateSpec.Shape;

/**
 * A data window and the grouping of its rows, as one operator that gives what the two would. Since
 * events leave in the order in which they entered, it looks up each one's group once, keeps only
 * the columns that it needs again, and has a constant cost for MIN and MAX too.
 *
 * @param window one that it {@link #takes}
 */
public record SlidingAggregateSpec(DataWindow window, GroupAggregateSpec grouping)
    implements OperatorSpec {
  public static boolean takes(DataWindow window) {
    return window instanceof DataWindow.Time
        || (window instanceof DataWindow.Length && window.keys().isEmpty());
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    Sliding sliding =
        window instanceof DataWindow.Time time
            ? Sliding.time(time.millis())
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
  public boolean usesTime() {
    return true;
  }

  @Override
  public String explain() {
    return grouping.explain() + " over the data window " + window.explain(grouping.input());
  }
}
