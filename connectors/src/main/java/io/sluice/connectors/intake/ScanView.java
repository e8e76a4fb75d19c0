package io.sluice.connectors.intake;

import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.Rows;
import io.sluice.core.time.Admission;
import io.sluice.core.time.RowNotice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What one scan of a query sees of a stream's events. */
public final class ScanView {
  /** Never changed. */
  private static final BitSet NO_ROWS = new BitSet();

  private final TimedStream stream;
  private final int[] columns;
  private final FieldSelection selection;
  private final boolean usesTime;

  /** The {@code columns} say where each of the scan's is in the decoded rows. */
  public ScanView(TimedStream stream, int[] columns, FieldSelection selection, boolean usesTime) {
    this.stream = stream;
    this.columns = columns;
    this.selection = selection;
    this.usesTime = usesTime;
  }

  public int column(int scanColumn) {
    return columns[scanColumn];
  }

  /** All the events, with the scan's columns. */
  public Batch project(Batch all) {
    List<Column> read = new ArrayList<>(columns.length);
    for (int column : columns) {
      read.add(all.column(column));
    }
    return all.withRows(new Rows(all.size(), read));
  }

  /** As {@link #project}, with late marks and without the dropped rows; null if none is left. */
  public @Nullable Batch keep(Admission admitted, BitSet dropped) {
    Batch all =
        RowNotice.markLate(
            admitted.batch(), usesTime ? admitted.late() : List.of(), notice -> null);
    if (dropped.isEmpty()) {
      return project(all);
    }
    int[] kept = IntStream.range(0, all.size()).filter(row -> !dropped.get(row)).toArray();
    return kept.length == 0 ? null : project(all).select(kept, kept.length);
  }

  /** The rows that it does not see, not to be changed. Those that it alone loses are reported. */
  public BitSet dropped(Events events, Admission admitted, Consumer<Problem> problems) {
    if (admitted.rejected().isEmpty() && admitted.late().isEmpty() && events.faults().isEmpty()) {
      return NO_ROWS;
    }
    BitSet dropped = new BitSet();
    admitted.rejected().forEach(notice -> dropped.set(notice.row()));
    if (stream.time().dropsLate()) {
      admitted.late().forEach(notice -> dropped.set(notice.row()));
    }
    for (FieldFault fault : events.faults()) {
      if (!dropped.get(fault.row()) && reads(fault.path())) {
        dropped.set(fault.row());
        problems.accept(
            events.problem(
                Problem.Kind.ROW_ERROR, stream.name(), new RowNotice(fault.row(), fault::reason)));
      }
    }
    return dropped;
  }

  private boolean reads(List<Integer> path) {
    return stream.binding().isSchemaless()
        ? Arrays.stream(columns).anyMatch(column -> column == path.get(0))
        : selection.reads(path);
  }
}
