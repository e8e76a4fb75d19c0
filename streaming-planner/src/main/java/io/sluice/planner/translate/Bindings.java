package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.join.Join;
import io.sluice.core.spi.Field;
import io.sluice.planner.finite.BoundRows;
import io.sluice.planner.function.ArgumentOperator;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.function.SubqueryOperator;
import io.sluice.planner.plan.PlanNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;

/** What the expressions of a plain SELECT read from outside their own rows. */
final class Bindings {
  /** The columns of its left side that a LATERAL reads, as the arguments of a binding. */
  private record Correlation(int binding, List<Integer> columns) {}

  private final Map<Integer, List<Field>> fields = new HashMap<>();
  private final Map<CorrelationId, Correlation> correlations = new HashMap<>();
  private final RexNode now;

  /** Negative, as the others are those of {@link SubqueryOperator}s. */
  private int lastDeclared;

  Bindings(SqlOperator now) {
    this.now = Expressions.REX.makeCall(now);
  }

  int declare(List<Field> columns) {
    define(--lastDeclared, columns);
    return lastDeclared;
  }

  void define(int binding, List<Field> columns) {
    fields.put(binding, columns);
  }

  Relation rows(int binding) {
    return Relation.of(
        new RowSource.Planned(
            new PlanNode.Finite(new BoundRows(binding), List.of()),
            requireNonNull(fields.get(binding)),
            Map.of(),
            Traits.CONSTANT));
  }

  /** Plans the right side of a LATERAL, whose variable stands for the binding meanwhile. */
  Relation within(Correlate lateral, int binding, Supplier<Relation> planning) {
    CorrelationId id = lateral.getCorrelationId();
    Correlation hidden =
        correlations.put(id, new Correlation(binding, lateral.getRequiredColumns().asList()));
    Relation rows = planning.get();
    correlations.compute(id, (unused, own) -> hidden);
    return rows;
  }

  /** Makes Calcite's variables arguments, and gives the whole statement one current time. */
  List<RexNode> prepare(List<RexNode> expressions) {
    return Expressions.replace(
        expressions,
        expression -> {
          if (expression instanceof RexFieldAccess access
              && access.getReferenceExpr() instanceof RexCorrelVariable variable) {
            Correlation outer = requireNonNull(correlations.get(variable.id));
            int index = outer.columns.indexOf(access.getField().getIndex());
            return Expressions.REX.makeCall(
                new ArgumentOperator(outer.binding, index, access.getType()));
          }
          return ClockOperator.isCurrentTime(expression)
              ? Expressions.cast(now, expression.getType())
              : null;
        });
  }

  static boolean isArgument(RexNode expression) {
    return expression instanceof RexCall call && call.getOperator() instanceof ArgumentOperator;
  }

  static boolean anyIn(List<RexNode> expressions) {
    return !Expressions.find(expressions, Bindings::isArgument).isEmpty();
  }

  /**
   * The rows that meet the conditions, with no argument left in their columns. The arguments are
   * joined to them as a table of one row. So the rows are read once for all arguments, and an
   * equality with one is a look-up.
   */
  Relation join(Relation open, List<RexNode> conditions) {
    if (!anyIn(Expressions.concat(open.columns(), conditions))) {
      return FiniteSelect.filter(open, conditions);
    }
    Relation rows = WindowTranslator.close(open);
    OperatorInputs inputs = new OperatorInputs();
    List<RexNode> all =
        inputs.carry(
            Expressions.concat(rows.columns(), Expressions.resolve(conditions, rows.columns())),
            expression -> false);
    int width = inputs.columns().size();
    int binding =
        ((ArgumentOperator) Expressions.find(all, Bindings::isArgument).get(0).getOperator())
            .binding();
    all =
        Expressions.replace(
            all,
            expression ->
                expression instanceof RexCall call
                        && call.getOperator() instanceof ArgumentOperator argument
                        && argument.binding() == binding
                    ? new RexInputRef(width + argument.index(), call.getType())
                    : null);
    List<RexNode> columns = all.subList(0, rows.columns().size());
    Map<Boolean, List<RexNode>> waits =
        all.subList(columns.size(), all.size()).stream()
            .collect(Collectors.partitioningBy(condition -> anyIn(List.of(condition))));
    List<RexNode> later = requireNonNull(waits.get(true));
    Relation paired =
        new FinitePairs(Join.Type.INNER, null, null, FinitePairs.Smaller.UNKNOWN)
            .join(
                rows.select(inputs.columns()),
                rows(binding),
                requireNonNull(waits.get(false)),
                Expressions.inputsOf(Expressions.concat(columns, later)));
    Relation tested = join(paired, later);
    return join(tested.select(Expressions.resolve(columns, tested.columns())), List.of());
  }
}
