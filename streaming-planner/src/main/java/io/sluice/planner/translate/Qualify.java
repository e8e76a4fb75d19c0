package io.sluice.planner.translate;

import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/** Gives QUALIFY the form of a WHERE around a subquery, in which a bound on a rank can be seen. */
final class Qualify {
  private Qualify() {}

  /**
   * Calcite computes the whole condition as a last column. Here its OVER calls and the columns that
   * it reads become further columns instead. Anything else is left as it is.
   */
  static RelNode asWhere(RelNode rel) {
    if (!(rel instanceof Filter filter
        && filter.getCondition() instanceof RexInputRef tested
        && filter.getInput() instanceof Project project
        && OverTranslator.anyIn(List.of(project.getProjects().get(tested.getIndex()))))) {
      return rel;
    }
    List<RexNode> columns = new ArrayList<>(project.getProjects());
    List<RexNode> condition =
        Expressions.replace(
            List.of(columns.get(tested.getIndex())),
            part -> {
              if (!OverTranslator.isOver(part)
                  && !(part instanceof RexInputRef)
                  && !Expressions.isBound(part)) {
                return null;
              }
              if (!columns.contains(part)) {
                columns.add(part);
              }
              return new RexInputRef(columns.indexOf(part), part.getType());
            });
    RelDataType rowType = RexUtil.createStructType(SluiceTypeFactory.INSTANCE, columns);
    return LogicalFilter.create(
        project.copy(project.getTraitSet(), project.getInput(), columns, rowType),
        condition.get(0));
  }
}
