package io.sluice.planner.translate;

import io.sluice.core.spi.TypeKind;
import io.sluice.core.unnest.UnnestSpec;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/** Plans {@code FROM s, UNNEST(array)}, which Calcite makes a correlated join. */
final class UnnestTranslator {
  private final Uncollect unnest;
  private final RexNode array;
  private final boolean outer;

  private UnnestTranslator(Uncollect unnest, RexNode argument, boolean outer) {
    this.unnest = unnest;
    this.outer = outer;
    // The array reads the other side's row through a variable; here that row is the input.
    this.array =
        Expressions.replace(
                List.of(argument),
                expression ->
                    expression instanceof RexFieldAccess access
                            && access.getReferenceExpr() instanceof RexCorrelVariable
                        ? new RexInputRef(access.getField().getIndex(), access.getType())
                        : null)
            .get(0);
  }

  /** Nothing if the right side of the join is no UNNEST. */
  static Optional<UnnestTranslator> of(RelNode right, JoinRelType type) {
    RelNode inner = right;
    while (inner instanceof Project project
        && RexUtil.isIdentity(project.getProjects(), project.getInput().getRowType())) {
      inner = project.getInput();
    }
    return inner instanceof Uncollect uncollect
            && (type == JoinRelType.INNER || type == JoinRelType.LEFT)
        ? Optional.of(
            new UnnestTranslator(uncollect, argument(uncollect), type == JoinRelType.LEFT))
        : Optional.empty();
  }

  /** The elements of the arrays in the input's first column. */
  static Relation ofFirstColumn(Uncollect unnest, Relation input) {
    Relation rows =
        new UnnestTranslator(unnest, new RexInputRef(0, input.columns().get(0).getType()), false)
            .apply(input, ImmutableBitSet.of());
    return rows.select(Util.skip(rows.columns(), input.columns().size()));
  }

  RexNode array() {
    return array;
  }

  ImmutableBitSet columnsRead() {
    return Expressions.inputsOf(List.of(array));
  }

  /** The left side's columns, of which only the needed ones are carried, and then the element's. */
  Relation apply(Relation left, ImmutableBitSet needed) {
    Relation input = WindowTranslator.close(left);
    OperatorInputs inputs = new OperatorInputs();
    int column = inputs.add(input.resolve(array));
    List<RexNode> carried =
        inputs.carry(Expressions.onlyNeeded(input.columns(), needed), expression -> false);
    RowSource.Planned rows = input.compute(inputs.columns());
    boolean spread = rows.fields().get(column).type().element().kind() == TypeKind.STRUCT;
    UnnestSpec operator =
        new UnnestSpec(rows.fields(), column, spread, unnest.withOrdinality, outer);
    List<RexNode> outputs = Expressions.inputs(operator.outputFields());
    return Relation.of(
        new RowSource.Planned(
            rows.feeding(operator), operator.outputFields(), rows.roles(), rows.traits()),
        Expressions.concat(carried, outputs.subList(rows.fields().size(), outputs.size())));
  }

  private static RexNode argument(Uncollect unnest) {
    return unnest.getInput() instanceof Project project
        ? project.getProjects().get(0)
        : ((Values) unnest.getInput()).getTuples().get(0).get(0);
  }
}
