package io.sluice.core.pattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotPool;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the parts of one pattern operator share: the rows of all partitions, and the host. */
final class Workspace {
  static final int NO_VARIABLE = -1;

  final PatternSpec spec;
  final OperatorContext context;
  final RowStore rows;

  private record Fault(int slot, String reason) {}

  private final Receiver output;
  private final SlotPool slots = new SlotPool();

  /** Many attempts may fail on one row in the same way, which is one error. */
  private final Set<Fault> reported = new HashSet<>();

  Workspace(PatternSpec spec, OperatorContext context, Receiver output) {
    this.spec = spec;
    this.context = context;
    this.output = output;
    rows = new RowStore(spec.input());
  }

  /** Copies a row, and returns its slot. */
  int keep(Column[] source, int row) {
    reported.clear();
    int slot = slots.take();
    rows.set(slot, source, row);
    return slot;
  }

  void free(int slot) {
    rows.clear(slot);
    slots.release(slot);
  }

  /** Sets a column of a kept row, or its {@link Term#CLASSIFIER}, in the target's row. */
  void copy(int slot, int variable, int column, ColumnBuilder target, int row) {
    if (column != Term.CLASSIFIER) {
      target.copy(row, rows.columns()[column], slot);
    } else {
      target.set(row, variable == NO_VARIABLE ? null : spec.variables().get(variable).name());
    }
  }

  /** Room for one row that is written again and again, and never committed. */
  OutputBuffer scratch(List<Field> fields) {
    return new OutputBuffer(fields, context, output);
  }

  void report(int slot, String reason) {
    if (reported.add(new Fault(slot, reason))) {
      List<@Nullable Object> values = rows.box(slot);
      context.rowError(reason, values::toString);
    }
  }
}
