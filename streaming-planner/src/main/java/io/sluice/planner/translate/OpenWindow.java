package io.sluice.planner.translate;

import io.sluice.core.window.Window;
import io.sluice.planner.function.WindowBound;
import io.sluice.planner.function.WindowDefinition;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.calcite.rex.RexNode;

/**
 * A window that a relation's rows are in, but whose operator is not chosen yet: that depends on
 * whether an aggregate follows. Its bounds stand in the relation's columns as {@link WindowBound}s.
 *
 * @param conditions the filters that come after the window
 */
record OpenWindow(WindowDefinition definition, List<RexNode> partition, List<RexNode> conditions) {
  OpenWindow where(List<RexNode> more) {
    return new OpenWindow(definition, partition, Expressions.concat(conditions, more));
  }

  /** The conditions on the wall clock, which read only the bounds and wait for the results. */
  List<RexNode> onClock() {
    return ClockTranslator.among(conditions);
  }

  OpenWindow withoutClock() {
    return new OpenWindow(definition, partition, ClockTranslator.without(conditions));
  }

  boolean filtersByBounds() {
    return !Expressions.find(conditions, Expressions::isBound).isEmpty();
  }

  /** The window, for telling what kind it is. */
  Window shape() {
    return definition.shape().in(ZoneOffset.UTC, List.of());
  }
}
