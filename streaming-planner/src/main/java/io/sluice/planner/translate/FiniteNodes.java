package io.sluice.planner.translate;

import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.finite.Concatenation;
import io.sluice.planner.finite.DistinctRows;
import io.sluice.planner.finite.Grouping;
import io.sluice.planner.finite.LimitRows;
import io.sluice.planner.finite.SortRows;
import io.sluice.planner.finite.TimedByColumn;
import io.sluice.planner.finite.TumblingGroups;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Builds the nodes of a plain SELECT's plan, and tells what is known of their rows. */
final class FiniteNodes {
  private FiniteNodes() {}

  /** For an operator that leaves the columns and the times as they are. */
  static RowSource.Planned through(RowSource.Planned rows, FiniteOperator operator) {
    return extend(rows, operator, rows.fields());
  }

  /** For an operator that adds columns, and perhaps has further inputs. */
  static RowSource.Planned extend(
      RowSource.Planned rows, FiniteOperator operator, List<Field> fields, PlanNode... more) {
    return new RowSource.Planned(
        new PlanNode.Finite(
            operator, Stream.concat(Stream.of(rows.node()), Stream.of(more)).toList()),
        fields,
        rows.roles(),
        rows.traits().points(false));
  }

  /** For an operator whose rows are from any of some inputs with the same columns. */
  static RowSource.Planned combine(List<RowSource.Planned> inputs, FiniteOperator operator) {
    RowSource.Planned first = inputs.get(0);
    Map<Integer, ColumnRole> roles = new HashMap<>(first.roles());
    roles
        .keySet()
        .removeIf(
            column -> inputs.stream().anyMatch(input -> input.role(column) != first.role(column)));
    Traits traits = inputs.stream().map(RowSource::traits).reduce(Traits::union).orElseThrow();
    return new RowSource.Planned(
        new PlanNode.Finite(operator, inputs.stream().map(RowSource.Planned::node).toList()),
        first.fields(),
        roles,
        operator instanceof Concatenation ? traits : traits.points(false));
  }

  /** The rows as points at the time in one of their columns, unless that is their time already. */
  static Relation timedBy(Relation open, RexNode column, SqlParserPos position) {
    Relation rows = WindowTranslator.close(open);
    RexNode time = rows.resolve(column);
    if (WindowTranslator.isTime(rows, time)) {
      return rows;
    }
    TypeKind kind = SluiceTypeFactory.toSluice(time.getType()).kind();
    if (!kind.isInteger()
        && !EnumSet.of(TypeKind.DATETIME, TypeKind.DATE, TypeKind.ANY).contains(kind)) {
      throw SqlText.unsupported(
          position, "the time column must be a DATETIME or epoch milliseconds, but is " + kind);
    }
    OperatorInputs inputs = new OperatorInputs();
    int instant = inputs.add(Expressions.cast(time, Expressions.ROWTIME.getType()));
    RexNode written = new RexInputRef(inputs.add(time), time.getType());
    List<RexNode> columns = new ArrayList<>(inputs.carry(rows.columns(), expression -> false));
    for (int index = 0; index < columns.size(); index++) {
      if (rows.columns().get(index).equals(time)) {
        columns.set(index, written);
      }
    }
    RowSource.Planned computed = rows.compute(inputs.columns());
    return Relation.of(
        new RowSource.Planned(
            through(computed, new TimedByColumn(computed.fields(), instant)).node(),
            computed.fields(),
            Map.of(inputs.add(time), ColumnRole.TIME),
            computed.traits().resultsOf(null)),
        columns);
  }

  /** Whether the rows come in the order that is meant where none is named: sorted, or by time. */
  static boolean isInOrder(PlanNode node) {
    if (node instanceof PlanNode.Scan scan) {
      return scan.stream().timeField() == null;
    }
    if (node instanceof PlanNode.Finite finite) {
      return finite.operator() instanceof SortRows
          || finite.operator() instanceof TumblingGroups
          || (finite.operator().keepsOrder() && isInOrder(finite.inputs().get(0)));
    }
    return !(node instanceof PlanNode.Step step)
        || step.operator().usesTime()
        || isInOrder(step.inputs().get(0));
  }

  /** Whether the rows are made of events, so that their times mean something. */
  static boolean hasEvents(RowSource source) {
    return source instanceof RowSource.Planned planned
        ? planned.node().scans().stream().anyMatch(scan -> isStream(scan.stream()))
        : isStream(((RowSource.Unread) source).stream());
  }

  /** Whether the rows may be as many as a stream's history has. */
  static boolean isLarge(PlanNode node) {
    if (node instanceof PlanNode.Scan scan) {
      return isStream(scan.stream());
    }
    boolean shrinks =
        (node instanceof PlanNode.Finite finite
                && (finite.operator() instanceof Grouping
                    || finite.operator() instanceof TumblingGroups
                    || finite.operator() instanceof DistinctRows
                    || finite.operator() instanceof LimitRows))
            || (node instanceof PlanNode.Step step
                && step.operator() instanceof WindowAggregateSpec);
    return !shrinks && node.inputs().stream().anyMatch(FiniteNodes::isLarge);
  }

  private static boolean isStream(StreamSchema stream) {
    return stream.kind() == StreamSchema.Kind.STREAM;
  }
}
