package io.sluice.core.pattern;

import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.KeyTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the parts of one pattern operator share. */
final class Workspace {
  static final int NO_VARIABLE = -1;

  final PatternSpec spec;
  final OperatorContext context;
  final RowFormat format;
  final Trace trace = new Trace();
  final boolean numbersMatches;

  /** The total over all partitions, which keep it up to date. */
  long bytes;

  private record Fault(int keySlot, long row, String reason) {}

  /** Many attempts may fail on one row in the same way, which is one error. */
  private @Nullable Set<Fault> reported;

  Workspace(PatternSpec spec, KeyTable keys, OperatorContext context) {
    this.spec = spec;
    this.context = context;

    format = new RowFormat(spec.input(), spec.partition(), keys);
    numbersMatches = spec.numbersMatches();
  }

  /** Sets a column of a kept row, or its {@link Term#CLASSIFIER}, in the target's row. */
  void copy(
      Partition partition,
      long row,
      int variable,
      int column,
      ColumnBuilder target,
      int targetRow) {
    if (column != Term.CLASSIFIER) {
      format.copy(partition, row, column, target, targetRow);
    } else {
      target.set(targetRow, variable == NO_VARIABLE ? null : spec.variables().get(variable).name());
    }
  }

  /** Called for each step, whose errors are new ones. */
  void forgetFaults() {
    reported = null;
  }

  void report(Partition partition, long row, String reason) {
    if (reported == null) {
      reported = new HashSet<>();
    }
    if (reported.add(new Fault(partition.keySlot, row, reason))) {
      List<@Nullable Object> values = format.box(partition, row);
      context.rowError(reason, values::toString);
    }
  }
}
