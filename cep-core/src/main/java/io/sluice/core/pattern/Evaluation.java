package io.sluice.core.pattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OutputBuffer;
import java.util.Arrays;

/** Runs a formula on one row of terms. */
final class Evaluation implements Program.Failures {
  /** The caller sets each term in its next row. */
  final OutputBuffer terms;

  private final Workspace workspace;
  private final Program.Loop loop;
  private final Column[] inputs;
  private final ColumnBuilder[] outputs;
  private final int[] selected = new int[1];
  private int blamedSlot;

  Evaluation(Formula formula, Workspace workspace) {
    this.workspace = workspace;
    terms = workspace.scratch(formula.inputs());
    loop = formula.program().load();
    inputs = new Column[formula.inputs().size()];
    outputs = new ColumnBuilder[formula.outputs().size()];
    Arrays.setAll(outputs, i -> new ColumnBuilder(formula.outputs().get(i).type(), 1));
  }

  /** Whether the row passes. A failure is reported with the kept row in this slot. */
  boolean run(int slot) {
    blamedSlot = slot;
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] = terms.column(i).build();
    }
    return loop.run(inputs, 1, outputs, selected, this) == 1;
  }

  /** The results of the last run, in row 0. */
  Column[] results() {
    Column[] results = new Column[outputs.length];
    Arrays.setAll(results, i -> outputs[i].build());
    return results;
  }

  @Override
  public void add(int row, String reason) {
    workspace.report(blamedSlot, reason);
  }
}
