package io.sluice.core.pattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OutputBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Runs a formula on one row of terms. */
final class Evaluation implements Program.Failures {
  /** The caller sets each term in its next row, which is always row 0. */
  final OutputBuffer terms;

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
    terms = workspace.scratch(formula.inputs());
    terms.nextRow();
    loop = formula.program().load();
    withNulls = new Column[formula.inputs().size()];
    withoutNulls = new Column[withNulls.length];
    for (int i = 0; i < withNulls.length; i++) {
      withoutNulls[i] = terms.column(i).build();
      terms.column(i).setNull(0);
      withNulls[i] = terms.column(i).build();
    }
    outputs = new ColumnBuilder[formula.outputs().size()];
    Arrays.setAll(outputs, i -> new ColumnBuilder(formula.outputs().get(i).type(), 1));
  }

  /** Whether the terms pass. A failure is reported with the given row. */
  boolean run(Partition partition, long row) {
    boolean anyNull = false;
    for (Column term : withNulls) {
      anyNull |= term.isNull(0);
    }
    return run(anyNull ? withNulls : withoutNulls, partition, row);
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
