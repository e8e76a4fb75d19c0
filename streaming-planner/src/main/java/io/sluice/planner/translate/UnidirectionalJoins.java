package io.sluice.planner.translate;

import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.join.ChangingJoinSpec;
import io.sluice.core.join.Join;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.lookup.UnidirectionalJoinSpec;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.order.ProbeOrder;
import io.sluice.core.ranking.TopNSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.SkipEndEdgesSpec;
import io.sluice.core.unnest.UnnestSpec;
import io.sluice.planner.function.UnidirectionalOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Plans joins in which the events of one side read what the other holds, and only they give rows.
 */
final class UnidirectionalJoins {
  /** The operators whose rows have the arrival number of the event that caused them. */
  private static final Set<Class<? extends OperatorSpec>> KEEPING_ARRIVALS =
      Set.of(
          CalcSpec.class,
          ChangingJoinSpec.class,
          DataWindowSpec.class,
          GroupAggregateSpec.class,
          LimitSpec.class,
          LookupSpec.class,
          SkipEndEdgesSpec.class,
          SlidingAggregateSpec.class,
          TemporalJoinSpec.class,
          UnidirectionalJoinSpec.class,
          UnnestSpec.class);

  private UnidirectionalJoins() {}

  /** Takes the marker out of a join's conditions, if they have one. */
  static Optional<UnidirectionalOperator> takeMarker(List<RexNode> conditions) {
    for (RexNode condition : conditions) {
      if (condition instanceof RexCall call
          && call.getOperator() instanceof UnidirectionalOperator marker) {
        conditions.remove(condition);
        return Optional.of(marker);
      }
    }
    return Optional.empty();
  }

  /** No row of the other side is ever padded, as none gives a row. */
  static Join.Type typeOf(Join.Type written, UnidirectionalOperator marker) {
    if (marker.leftDrives()) {
      return written.padsLeftRows() ? Join.Type.LEFT : Join.Type.INNER;
    }
    return written.padsRightRows() ? Join.Type.RIGHT : Join.Type.INNER;
  }

  static Relation join(
      Relation left,
      Relation right,
      UnidirectionalOperator marker,
      Join.Type type,
      JoinPredicates predicates,
      ImmutableBitSet needed) {
    boolean leftDrives = marker.leftDrives();
    Relation events = leftDrives ? left : right;
    Relation other = WindowTranslator.close(leftDrives ? right : left);
    if (!TemporalJoinTranslator.hasEvents(events)) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "UNIDIRECTIONAL follows the stream whose events give the rows, and not a table or a"
              + " view");
    }
    if (LookupTranslator.isTable(other)) {
      return LookupTranslator.join(
          WindowTranslator.close(left), WindowTranslator.close(right), type, predicates, needed);
    }
    refuseUnwindowed(other, "The other side of a UNIDIRECTIONAL join");
    return TemporalJoinTranslator.read(
        leftDrives ? events : other,
        leftDrives ? other : events,
        !leftDrives,
        type != Join.Type.INNER,
        predicates,
        needed);
  }

  /** Whether they come from a stream, and no data window says which of its events they have. */
  static boolean isUnwindowed(Relation rows) {
    return TemporalJoinTranslator.hasEvents(rows)
        && !(rows.source() instanceof RowSource.Planned planned && planned.hasDataWindow());
  }

  static void refuseUnwindowed(Relation rows, String what) {
    if (isUnwindowed(rows)) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          what
              + " must say which events of its stream it holds; give that a data window, such as"
              + " #time(1 min), #unique(key), #lastevent or #keepall");
    }
  }

  static PlanNode step(TemporalJoinSpec probe, PlanNode events, PlanNode changes) {
    UnidirectionalJoinSpec spec =
        new UnidirectionalJoinSpec(
            probe,
            new ProbeOrder.Rules(
                ties(events, changes), List.of(replacesRows(events), replacesRows(changes))));
    return new PlanNode.Step(
        spec, spec.eventPort() == 0 ? List.of(events, changes) : List.of(changes, events));
  }

  /** The inputs whose rows give those of a step. */
  static List<PlanNode> rowInputs(PlanNode.Step step) {
    return step.operator() instanceof UnidirectionalJoinSpec join
        ? List.of(step.inputs().get(join.eventPort()))
        : step.drivingInputs();
  }

  /** Whether its updates build on each other in the order in which they came, and not in time. */
  static boolean replacesRows(PlanNode node) {
    if (!(node instanceof PlanNode.Step step) || step.operator().usesTime()) {
      return false;
    }
    OperatorSpec spec = step.operator();
    if (spec instanceof GroupAggregateSpec groups) {
      return groups.inputRemovals() || !groups.calls().isEmpty();
    }
    return spec instanceof TopNSpec
        || (spec instanceof ChangingJoinSpec join && join.join().type() != Join.Type.INNER)
        || step.drivingInputs().stream().anyMatch(UnidirectionalJoins::replacesRows);
  }

  private static ProbeOrder.Ties ties(PlanNode events, PlanNode changes) {
    if (changes.scans().isEmpty()) {
      return ProbeOrder.Ties.NONE;
    }
    if (Collections.disjoint(streamsOf(events), streamsOf(changes))) {
      return ProbeOrder.Ties.AS_THEY_CAME;
    }
    Optional<String> stream = numberingStream(events);
    return stream.isPresent() && stream.equals(numberingStream(changes))
        ? ProbeOrder.Ties.BY_ARRIVAL
        : ProbeOrder.Ties.CHANGES_FIRST;
  }

  /** The streams whose events give the node's rows. */
  private static Set<String> streamsOf(PlanNode node) {
    if (node instanceof PlanNode.Step step) {
      return rowInputs(step).stream()
          .flatMap(input -> streamsOf(input).stream())
          .collect(Collectors.toSet());
    }
    return node instanceof PlanNode.Scan scan ? Set.of(scan.stream().displayName()) : Set.of();
  }

  /** The one stream whose arrival numbers the node's rows have. */
  private static Optional<String> numberingStream(PlanNode node) {
    if (!(node instanceof PlanNode.Step step)) {
      return streamsOf(node).stream().findAny();
    }
    Set<Optional<String>> streams =
        rowInputs(step).stream()
            .map(UnidirectionalJoins::numberingStream)
            .collect(Collectors.toSet());
    return KEEPING_ARRIVALS.contains(step.operator().getClass()) && streams.size() == 1
        ? streams.iterator().next()
        : Optional.empty();
  }
}
