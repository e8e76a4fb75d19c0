package io.sluice.engine.query;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.log.LogCursor;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one scan has of an entry, on its way to the operators. */
final class ScannedEntry {
  final LogCursor cursor;
  final Arrival arrival;
  private final @Nullable Batch batch;
  private int given;

  ScannedEntry(LogCursor cursor, Arrival arrival) {
    this.cursor = cursor;
    this.arrival = arrival;
    batch = cursor.scan().read(arrival);
  }

  /**
   * Brings all scans of a stream to each CTI that a late event met, before any gets that event. A
   * union or join judges it by the CTI of its other input, which must not depend on batching.
   */
  static void giveInStep(List<ScannedEntry> scans, QueryScheduler.Worker worker) {
    if (scans.size() < 2) {
      return;
    }
    NavigableMap<Long, Long> firstArrivalByCti = new TreeMap<>();
    for (ScannedEntry scan : scans) {
      Batch events = scan.batch;
      for (int row = 0; events != null && events.late() != null && row < events.size(); row++) {
        if (events.isLate(row)) {
          firstArrivalByCti.merge(events.dueAt(row), events.arrival(row), Math::min);
        }
      }
    }
    firstArrivalByCti.forEach(
        (cti, first) -> {
          for (ScannedEntry scan : scans) {
            // A view's changes have the number of the entry that caused them, and no late events.
            if (scan.cursor.scan().input().scan().stream().view() == null) {
              worker.process(scan.cursor, scan.takeBefore(first), cti);
            }
          }
        });
  }

  void giveRest(QueryScheduler.Worker worker) {
    worker.process(cursor, given == 0 ? batch : takeBefore(Long.MAX_VALUE), arrival.cti());
  }

  /** The rows that it has yet to give of those that came before an event; null for none. */
  private @Nullable Batch takeBefore(long event) {
    if (batch == null) {
      return null;
    }
    int from = given;
    while (given < batch.size() && batch.arrival(given) < event) {
      given++;
    }
    return given == from ? null : batch.select(RowArrays.range(from, given), given - from);
  }
}
