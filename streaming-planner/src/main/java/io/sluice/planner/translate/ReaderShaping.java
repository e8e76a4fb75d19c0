package io.sluice.planner.translate;

import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.result.DistinctUpdatesSpec;
import io.sluice.core.result.EmitEverySpec;
import io.sluice.planner.analysis.Algebra;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;

/** The last steps of a query, which give its result the form that the reader has asked for. */
final class ReaderShaping {
  private final Algebra query;
  private final ChangeSelectionSpec changes;
  private final boolean keepsResult;
  private boolean applied;

  ReaderShaping(Algebra query, ChangeSelectionSpec changes, boolean keepsResult) {
    this.keepsResult = keepsResult;
    this.query = query;
    this.changes = changes;
  }

  boolean keepsResult() {
    return keepsResult;
  }

  ChangeSelectionSpec changes() {
    return changes;
  }

  /**
   * A LIMIT counts the rows that the reader gets, so it asks for this first; later calls only
   * compute.
   */
  RowSource.Planned apply(Relation result) {
    Relation relation = WindowTranslator.close(result);
    if (applied) {
      return relation.compute(relation.columns());
    }
    applied = true;
    // EMIT_EVERY goes by the groups of the last GROUP BY, whether or not their keys are selected.
    List<RexNode> keys =
        Expressions.inputs(relation.source().fields()).stream()
            .filter(
                column ->
                    query.emitEvery().isPresent() && relation.role(column) == ColumnRole.GROUP)
            .toList();
    int width = relation.columns().size();
    RowSource.Planned rows = relation.computeResult(Expressions.concat(relation.columns(), keys));
    if (query.distinctUpdates()) {
      rows = rows.through(new DistinctUpdatesSpec(rows.fields()));
    }
    if (changes == ChangeSelectionSpec.RSTREAM
        || (changes == ChangeSelectionSpec.ISTREAM && rows.traits().changing())) {
      rows = rows.through(changes);
    }
    List<Integer> keyColumns = IntStream.range(width, rows.fields().size()).boxed().toList();
    if (query.emitEvery().isPresent()) {
      Relation thinned =
          Relation.of(
              rows.through(new EmitEverySpec(query.emitEvery().get(), keyColumns, rows.fields())));
      rows = thinned.compute(thinned.columns().subList(0, width));
    }
    return rows;
  }
}
