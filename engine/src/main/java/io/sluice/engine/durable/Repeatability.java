package io.sluice.engine.durable;

import io.sluice.core.layout.Derivation;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.lookup.PartnerSummary;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.lookup.UnidirectionalJoinSpec;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.StatelessSpec;
import io.sluice.core.union.UnionSpec;
import io.sluice.core.unnest.UnnestSpec;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.function.FunctionTrait;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.CompiledCondition;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How far a replay of a standing query gives the rows that its first run gave. That decides by what
 * the rows which its target already has are recognised.
 *
 * @param varying the columns that may differ in rows which are otherwise the same
 */
record Repeatability(Kind kind, Set<Integer> varying) {
  /** By what a row is recognised. */
  enum Kind {
    /**
     * Its entry. An entry gives the same rows again, or others that stand for the same events, as
     * after a lookup with no state behind it.
     */
    BY_ENTRY,

    /**
     * Its entry and its values. State is made of a lookup, the time or a random number, so an entry
     * may now give rows for events that the first run still held back.
     */
    BY_VALUES,

    /** Nothing: the wall clock decides which rows there are. */
    NEVER
  }

  static Repeatability of(Durable query, Catalog catalog) {
    PlanNode root = query.blueprint().plan().root();
    return new Repeatability(
        !query.isRepeatable()
            ? Kind.NEVER
            : stateMayDiffer(root, catalog) ? Kind.BY_VALUES : Kind.BY_ENTRY,
        varyingColumns(root, query.columns().size()));
  }

  /** The rows of a view are state too. */
  private static boolean stateMayDiffer(PlanNode node, Catalog catalog) {
    return node instanceof PlanNode.Step step && !hasState(step.operator())
        ? node.inputs().stream().anyMatch(input -> stateMayDiffer(input, catalog))
        : mayDiffer(node, catalog);
  }

  private static boolean hasState(OperatorSpec spec) {
    if (spec instanceof TemporalJoinSpec join) {
      return join.pinning() != TemporalJoinSpec.Pinning.NONE;
    }
    return spec instanceof LookupSpec lookup
        ? lookup.inputRemovals()
        : !(spec instanceof StatelessSpec
            || spec instanceof UnionSpec
            || spec instanceof UnnestSpec);
  }

  private static boolean mayDiffer(PlanNode node, Catalog catalog) {
    if (node instanceof PlanNode.Scan scan) {
      return scan.stream().view() != null
          && catalog.require(ObjectName.stream(scan.stream().name())).definition()
              instanceof Durable view
          && mayDiffer(view.blueprint().plan().root(), catalog);
    }
    return (node instanceof PlanNode.Step step && mayDiffer(step.operator()))
        || node.inputs().stream().anyMatch(input -> mayDiffer(input, catalog));
  }

  private static boolean mayDiffer(OperatorSpec spec) {
    if (spec instanceof UnidirectionalJoinSpec join) {
      return mayDiffer(join.probe());
    }
    if (spec instanceof TemporalJoinSpec temporal) {
      PartnerSummary summary = temporal.summary();
      return (temporal.join().condition() instanceof CompiledCondition test
              && mayDiffer(test.filter()))
          || (summary != null && mayDiffer(summary.arguments()));
    }
    return spec instanceof LookupSpec
        || (spec instanceof CalcSpec calc
            && Stream.concat(calc.conditions().stream(), calc.derivations().stream())
                .anyMatch(Repeatability::varies));
  }

  private static Set<Integer> varyingColumns(PlanNode node, int width) {
    if (node instanceof PlanNode.Step step
        && step.operator() instanceof ChangeSelectionSpec selection) {
      int added = selection == ChangeSelectionSpec.IRSTREAM ? 1 : 0;
      return varyingColumns(step.inputs().get(0), width - added).stream()
          .map(column -> column + added)
          .collect(Collectors.toSet());
    }
    return node instanceof PlanNode.Step step && step.operator() instanceof CalcSpec calc
        ? IntStream.range(0, width)
            .filter(column -> varies(calc.derivations().get(column)))
            .boxed()
            .collect(Collectors.toSet())
        : Set.of();
  }

  private static boolean varies(Derivation expression) {
    return expression.nodes().stream()
        .anyMatch(
            node ->
                node.action() == Derivation.Action.CALL
                    && (ClockOperator.NAMES.contains(node.name())
                        || FunctionTrait.RANDOM.isOf(node.name())));
  }
}
