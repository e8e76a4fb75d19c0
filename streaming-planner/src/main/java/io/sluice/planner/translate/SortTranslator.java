package io.sluice.planner.translate;

import io.sluice.core.ranking.Ranking;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.ranking.WindowTopNSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.window.Window;
import io.sluice.planner.function.EachWindowOperator;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/** Plans ORDER BY, which a stream can have only if it begins with time. */
final class SortTranslator {
  private SortTranslator() {}

  /** If the sort is one of each window, its input without the {@link EachWindowOperator}. */
  static Optional<RelNode> ofEachWindow(Sort sort) {
    if (!(sort.getInput() instanceof Project project)) {
      return Optional.empty();
    }
    List<RexNode> columns =
        project.getProjects().stream()
            .map(
                column ->
                    column instanceof RexCall call
                            && call.getOperator() instanceof EachWindowOperator
                        ? call.getOperands().get(0)
                        : column)
            .toList();
    return columns.equals(project.getProjects())
        ? Optional.empty()
        : Optional.of(
            project.copy(project.getTraitSet(), project.getInput(), columns, project.getRowType()));
  }

  static Relation sort(Relation input, List<RelFieldCollation> order, boolean eachWindow) {
    Traits traits = input.source().traits();
    ColumnRole first = input.role(input.columns().get(order.get(0).getFieldIndex()));
    if ((first != ColumnRole.TIME && !traits.identifiesWindow(first))
        || order.get(0).getDirection().isDescending()
        || traits.changing()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "ORDER BY cannot sort a stream, which has no last row, unless it starts with the time"
              + " column or window_end, ascending; for the top rows, filter on ROW_NUMBER() OVER"
              + " (...)");
    }
    OperatorInputs inputs = new OperatorInputs();
    List<SortKey> keys = inputs.addOrder(input.columns(), order);
    List<RexNode> columns = inputs.carry(input.columns(), expression -> false);
    RowSource.Planned rows = input.compute(inputs.columns()).eachEventOnce();
    // The rows of one time are ranked together, and all are kept.
    WindowTopNSpec sorted =
        new WindowTopNSpec(
            rows.fields(),
            new Ranking(
                Ranking.Kind.ROW_NUMBER,
                List.of(keys.get(0).column()),
                Util.skip(keys),
                Long.MAX_VALUE),
            eachWindow
                && (traits.closedBy() instanceof Window.Count
                    || traits.closedBy() instanceof Window.Sliding));
    return Relation.of(
        new RowSource.Planned(
            rows.feeding(sorted), sorted.outputFields(), rows.roles(), traits.points(false)),
        columns);
  }
}
