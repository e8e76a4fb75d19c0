package io.sluice.core.pattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.state.Keys;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Runs a formula on one row of terms. */
final class Evaluation implements Program.Failures {
  /** The caller sets each term in row 0. */
  final ColumnBuilder[] terms;

  private final Workspace workspace;
  private final Program.Loop loop;

  /** Two views of the terms. A program is faster on columns that cannot hold a NULL. */
  private final Column[] withNulls;

  final Column[] withoutNulls;
  private final ColumnBuilder[] outputs;
  private final int[] selected = new int[1];
  private @Nullable String failure;

  Evaluation(Formula formula, Workspace workspace) {
    this.workspace = workspace;
    terms = ColumnBuilder.of(formula.inputs(), 1);
    loop = formula.program().load();
    withNulls = new Column[formula.inputs().size()];
    withoutNulls = new Column[withNulls.length];
    for (int i = 0; i < withNulls.length; i++) {
      withoutNulls[i] = terms[i].build();
      terms[i].setNull(0);
      withNulls[i] = terms[i].build();
    }
    outputs = ColumnBuilder.of(formula.outputs(), 1);
  }

  /** Whether the terms pass. A failure is reported with the given row. */
  boolean run(Partition partition, long row) {
    return run(Keys.hasNull(withNulls, 0) ? withNulls : withoutNulls, partition, row);
  }

  /** As {@link #run(Partition, long)}, on one of the two views. */
  boolean run(Column[] view, Partition partition, long row) {
    int passed = loop.run(view, 1, outputs, selected, this);
    if (failure != null) {
      workspace.report(partition, row, failure);
      failure = null;
    }
    return passed == 1;
  }

  /** The results of the last run, in row 0. */
  Column[] results() {
    Column[] results = new Column[outputs.length];
    Arrays.setAll(results, i -> outputs[i].build());
    return results;
  }

  @Override
  public void add(int row, String reason) {
    failure = reason;
  }
}
