package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.time.RowNotice;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a stream's time gate let through at one moment: events, and then a CTI or the end. It holds
 * the gate's verdicts, so that reading it again gives the same rows whatever has changed since. For
 * a view it is the changes that one entry of its inputs caused.
 *
 * @param columns those of the batch
 * @param batch null if there are no events
 * @param faults values that did not fit, which are NULL in the batch; each path begins with the
 *     number of one of its columns
 * @param late why the rows that the batch marks late are so
 * @param payloads each row's message, to show in an error; a journal does not keep them
 */
public record Arrival(
    long time,
    List<ScanColumn> columns,
    @Nullable Batch batch,
    List<FieldFault> faults,
    List<RowNotice> late,
    long cti,
    boolean ends,
    @Nullable IntFunction<String> payloads) {

  public static Arrival ofCti(long time, long cti, boolean ends) {
    return new Arrival(time, List.of(), null, List.of(), List.of(), cti, ends, null);
  }

  public int size() {
    return batch == null ? 0 : batch.size();
  }

  /** Where a column is in the batch, or -1. */
  public int indexOf(ScanColumn column) {
    for (int index = 0; index < columns.size(); index++) {
      ScanColumn own = columns.get(index);
      if (own.field().equals(column.field())
          && (own.origin() == ScanColumn.Origin.METADATA)
              == (column.origin() == ScanColumn.Origin.METADATA)) {
        return index;
      }
    }
    return -1;
  }

  /** Without its payloads, and with only its first columns, which are the given ones. */
  public Arrival keeping(List<ScanColumn> first) {
    Batch all = requireNonNull(batch);
    return new Arrival(
        time,
        first,
        all.withRows(new Rows(all.size(), all.rows().columns().subList(0, first.size()))),
        faults.isEmpty()
            ? faults
            : faults.stream().filter(fault -> fault.path().get(0) < first.size()).toList(),
        late,
        cti,
        ends,
        null);
  }

  /** Only the given rows, which are in ascending order. */
  public Arrival select(int[] rows) {
    if (rows.length == size()) {
      return this;
    }
    if (rows.length == 0) {
      return ofCti(time, cti, ends);
    }
    List<FieldFault> keptFaults = new ArrayList<>();
    for (FieldFault fault : faults) {
      int row = Arrays.binarySearch(rows, fault.row());
      if (row >= 0) {
        keptFaults.add(new FieldFault(row, fault.path(), fault.reason()));
      }
    }
    List<RowNotice> keptLate = new ArrayList<>();
    for (RowNotice notice : late) {
      int row = Arrays.binarySearch(rows, notice.row());
      if (row >= 0) {
        keptLate.add(new RowNotice(row, notice.explanation()));
      }
    }
    IntFunction<String> all = payloads;
    return new Arrival(
        time,
        columns,
        requireNonNull(batch).select(rows, rows.length),
        keptFaults,
        keptLate,
        cti,
        ends,
        all == null ? null : row -> all.apply(rows[row]));
  }
}
