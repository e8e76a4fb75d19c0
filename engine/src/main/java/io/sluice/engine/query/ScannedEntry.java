package io.sluice.engine.query;

import io.sluice.connectors.intake.ScanRows;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.log.LogCursor;
import java.util.List;

/** What one scan has of an entry, on its way to the operators. */
final class ScannedEntry {
  final LogCursor cursor;
  final Arrival arrival;
  private final ScanRows rows;

  ScannedEntry(LogCursor cursor, Arrival arrival) {
    this.cursor = cursor;
    this.arrival = arrival;
    rows = new ScanRows(cursor.scan().read(arrival));
  }

  /** Brings all scans of a stream to each CTI that a late event met, before any gets that event. */
  static void giveInStep(List<ScannedEntry> scans, QueryScheduler.Worker worker) {
    if (scans.size() < 2) {
      return;
    }
    ScanRows.steps(scans.stream().map(scan -> scan.rows).toList())
        .forEach(
            (cti, first) -> {
              for (ScannedEntry scan : scans) {
                // A view's changes have the number of the entry that caused them, and no late
                // events.
                if (scan.cursor.scan().input().scan().stream().view() == null) {
                  worker.process(scan.cursor, scan.rows.takeBefore(first), cti);
                }
              }
            });
  }

  void giveRest(QueryScheduler.Worker worker) {
    worker.process(cursor, rows.takeRest(), arrival.cti());
  }
}
