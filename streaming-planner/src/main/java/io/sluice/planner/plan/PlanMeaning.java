package io.sluice.planner.plan;

import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.join.ChangingJoinSpec;
import io.sluice.core.layout.CanonicalText;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.StatelessSpec;
import io.sluice.core.ranking.TopNSpec;
import io.sluice.core.result.LatestRowSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.ProgramSource;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a plan computes, in terms that no label, letter case or order of operands is a part of.
 * Plans with one meaning give the same rows; the reverse does not hold. It is never stored.
 */
public final class PlanMeaning {

  private PlanMeaning() {}

  /** The names of the result's columns are no part of it. */
  public static String of(Plan plan) {
    return digest(trace(plan.root()));
  }

  /**
   * That of the operators whose state has rows that are yet to leave it again. They must leave as
   * they entered, so such state fits only where nothing below it has changed.
   */
  public static List<String> ofRetractableState(Plan plan) {
    List<String> meanings = new ArrayList<>();
    Deque<PlanNode> open = new ArrayDeque<>(List.of(plan.root()));
    while (!open.isEmpty()) {
      PlanNode node = open.pop();
      if (node instanceof PlanNode.Step step
          && !(step.operator() instanceof StatelessSpec)
          && step.drivingInputs().stream().anyMatch(PlanMeaning::mayRemoveRows)) {
        meanings.add(digest(trace(node)));
      } else {
        open.addAll(node.drivingInputs());
        // A temporal join holds its table's rows, whatever becomes of the events.
        node.inputs().stream()
            .skip(node.drivingInputs().size())
            .forEach(table -> meanings.add(digest(trace(table))));
      }
    }
    return meanings;
  }

  /**
   * That of which values of a key the result has.
   *
   * @param keepsState leaves out the last operator with state and all below it, whose rows stay
   */
  public static String ofKeys(Plan plan, List<Integer> key, boolean keepsState) {
    Lineage rows = keepsState ? traceAboveState(plan.root()) : trace(plan.root());
    return digest(rows.withColumns(key.stream().map(rows.columns()::get).toList()));
  }

  private static Lineage traceAboveState(PlanNode node) {
    return node instanceof PlanNode.Step step && step.operator() instanceof StatelessSpec
        ? step.operator()
            .describe(step.inputs().stream().map(PlanMeaning::traceAboveState).toList())
        : new Lineage("", trace(node).columns());
  }

  private static boolean mayRemoveRows(PlanNode node) {
    if (node instanceof PlanNode.Scan scan) {
      return scan.stream().isRelation();
    }
    return node instanceof PlanNode.Step step
        && (step.operator() instanceof DataWindowSpec
            || step.operator() instanceof SlidingAggregateSpec
            || step.operator() instanceof GroupAggregateSpec
            || step.operator() instanceof TopNSpec
            || step.operator() instanceof LatestRowSpec
            || step.operator() instanceof ChangingJoinSpec
            || step.drivingInputs().stream().anyMatch(PlanMeaning::mayRemoveRows));
  }

  /** The id stands for all below the node but the filters, which are in the computations. */
  static Lineage trace(PlanNode node) {
    if (node instanceof PlanNode.Scan scan) {
      return new Lineage(
          scan.stream().displayName() + " " + scan.stream().replayMillis(),
          scan.columns().stream().map(ScanColumn::lineage).toList());
    }
    if (node instanceof PlanNode.Values values) {
      return new Lineage(
          values.rows().toString(),
          IntStream.range(0, values.fields().size())
              .mapToObj(
                  column -> ColumnLineage.of(values.fields().get(column).type(), "#" + column))
              .toList());
    }
    OperatorSpec spec = ((PlanNode.Step) node).operator();
    List<Lineage> inputs = node.inputs().stream().map(PlanMeaning::trace).toList();
    Lineage output = spec.describe(inputs);
    if (spec instanceof CalcSpec) {
      return output;
    }
    return new Lineage(
        CanonicalText.digest(
            inputs.stream().map(PlanMeaning::digest).toList(),
            output.states().stream().map(StateDescriptor::parts).toList(),
            structureOf(spec)),
        output.columns());
  }

  private static String digest(Lineage rows) {
    return CanonicalText.digest(rows.id(), rows.columns(), rows.computations());
  }

  /**
   * Goes through records by reflection, so that no setting of a spec can be forgotten here. What is
   * no record, such as an automaton, is in the descriptor of the state.
   */
  static Object structureOf(@Nullable Object value) {
    if (value instanceof CalcSpec calc) {
      return structureOf(List.of(calc.conditions(), calc.derivations(), calc.outputs()));
    }
    if (value instanceof SortedMap<?, ?> map) {
      return structureOf(List.copyOf(map.values()));
    }
    if (value instanceof List<?> list) {
      return list.stream()
          .filter(element -> !(element instanceof Field))
          .map(PlanMeaning::structureOf)
          .toList();
    }
    if (value instanceof Record parts && !(value instanceof ProgramSource)) {
      List<Object> all = new ArrayList<>(List.of(parts.getClass().getSimpleName()));
      for (RecordComponent part : parts.getClass().getRecordComponents()) {
        if (!part.getName().equals("explain")) {
          all.add(structureOf(read(part, parts)));
        }
      }
      return all;
    }
    return value == null
            || value instanceof String
            || value instanceof Number
            || value instanceof Boolean
            || value instanceof Enum<?>
            || value instanceof ZoneId
            || value instanceof DataType
        ? String.valueOf(value)
        : "";
  }

  private static @Nullable Object read(RecordComponent part, Record parts) {
    try {
      Method accessor = part.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(parts);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("A record has an accessor for each component", e);
    }
  }
}
