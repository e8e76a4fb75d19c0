package io.sluice.connectors.intake;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One scan's rows of a batch of events, given in parts. All scans of a stream must reach each CTI
 * that a late event met before any gets that event: a union or join judges it by the CTI of its
 * other input, which must not depend on batching.
 */
public final class ScanRows {
  private final @Nullable Batch batch;
  private int given;

  public ScanRows(@Nullable Batch batch) {
    this.batch = batch;
  }

  /** For each CTI that a late event met, the arrival of the first that did. None for one scan. */
  public static NavigableMap<Long, Long> steps(List<ScanRows> scans) {
    NavigableMap<Long, Long> firstArrivalByCti = new TreeMap<>();
    for (ScanRows scan : scans.size() < 2 ? List.<ScanRows>of() : scans) {
      Batch events = scan.batch;
      for (int row = 0; events != null && events.late() != null && row < events.size(); row++) {
        if (events.isLate(row)) {
          firstArrivalByCti.merge(events.dueAt(row), events.arrival(row), Math::min);
        }
      }
    }
    return firstArrivalByCti;
  }

  /** The rows that it has yet to give of those that came before an event; null for none. */
  public @Nullable Batch takeBefore(long event) {
    if (batch == null) {
      return null;
    }
    int from = given;
    while (given < batch.size() && batch.arrival(given) < event) {
      given++;
    }
    return given == from ? null : batch.select(RowArrays.range(from, given), given - from);
  }

  public @Nullable Batch takeRest() {
    return given == 0 ? batch : takeBefore(Long.MAX_VALUE);
  }
}
