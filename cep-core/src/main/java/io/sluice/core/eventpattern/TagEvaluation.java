package io.sluice.core.eventpattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.pattern.Program;
import io.sluice.core.state.ValueKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a formula on one partial match. A failure is reported, and counts as not true. */
final class TagEvaluation {
  private final EventPatternSpec.TagFormula formula;
  private final OperatorContext context;
  private final Program.Loop loop;
  private final ColumnBuilder[] inputs;
  private final ColumnBuilder[] outputs;
  private final int[] selected = new int[1];
  private final Program.Failures failures = this::report;

  TagEvaluation(EventPatternSpec.TagFormula formula, OperatorContext context) {
    this.formula = formula;
    this.context = context;
    loop = formula.program().load();
    inputs = ColumnBuilder.of(formula.fields(), 1);
    outputs = ColumnBuilder.of(formula.outputs(), 1);
  }

  /** Whether it holds for these events and the one that is being tested. */
  boolean run(TaggedEvents events, Column[] tested, int row) {
    Column[] columns = new Column[inputs.length];
    for (int i = 0; i < inputs.length; i++) {
      EventPatternSpec.TagValue value = formula.values().get(i);
      if (value.filter() == EventPatternSpec.TagValue.TESTED) {
        inputs[i].copy(0, tested[value.column()], row);
      } else {
        inputs[i].set(0, events.read(value));
      }
      columns[i] = inputs[i].build();
    }
    return loop.run(columns, 1, outputs, selected, failures) == 1;
  }

  /** The outputs, unless one fails. */
  @Nullable ValueKey key(TaggedEvents events) {
    return run(events, new Column[0], 0)
        ? new ValueKey(Rows.built(1, outputs).box(0, formula.outputs()))
        : null;
  }

  private void report(int row, String reason) {
    List<@Nullable Object> values = Rows.built(1, inputs).box(row, formula.fields());
    context.rowError(reason, values::toString);
  }
}
