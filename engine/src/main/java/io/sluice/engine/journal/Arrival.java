package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.time.RowNotice;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a stream's time gate let through at one moment: events, and then a CTI or the end. It holds
 * the gate's verdicts, so that reading it again gives the same rows whatever has changed since.
 *
 * @param columns the name and type of each column of the batch
 * @param batch null if there are no events
 * @param faults values that did not fit their fields, which are NULL in the batch
 * @param late why the rows that the batch marks late are so
 */
public record Arrival(
    long time,
    List<String> columns,
    @Nullable Batch batch,
    List<Fault> faults,
    List<RowNotice> late,
    long cti,
    boolean ends) {
  /** A bad value. The path is as in {@link FieldSelection}. */
  public record Fault(int row, List<Integer> path, String reason) {}

  public static Arrival ofCti(long time, long cti, boolean ends) {
    return new Arrival(time, List.of(), null, List.of(), List.of(), cti, ends);
  }

  public boolean isOnlyCti() {
    return batch == null && !ends;
  }

  public int size() {
    return batch == null ? 0 : batch.size();
  }

  /** Only the given rows, which are in ascending order. */
  public Arrival select(int[] rows) {
    if (rows.length == size()) {
      return this;
    }
    return new Arrival(
        time,
        columns,
        rows.length == 0 ? null : requireNonNull(batch).select(rows, rows.length),
        faults.stream()
            .filter(fault -> Arrays.binarySearch(rows, fault.row) >= 0)
            .map(fault -> new Fault(Arrays.binarySearch(rows, fault.row), fault.path, fault.reason))
            .toList(),
        late.stream()
            .filter(notice -> Arrays.binarySearch(rows, notice.row()) >= 0)
            .map(
                notice ->
                    new RowNotice(Arrays.binarySearch(rows, notice.row()), notice.explanation()))
            .toList(),
        cti,
        ends);
  }
}
