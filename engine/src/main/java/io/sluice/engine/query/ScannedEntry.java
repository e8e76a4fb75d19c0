package io.sluice.engine.query;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.ScanRows;
import io.sluice.core.batch.Batch;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.log.LogCursor;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What one scan has of an entry, on its way to the operators. */
final class ScannedEntry {
  final LogCursor cursor;
  final Arrival arrival;
  private final @Nullable Batch batch;
  private final ScanRows rows;

  ScannedEntry(LogCursor cursor, Arrival arrival) {
    this.cursor = cursor;
    this.arrival = arrival;
    batch = cursor.scan().read(arrival);
    rows = new ScanRows(batch);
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

  /** The message of a row of a batch that it has given whole. */
  Optional<Supplier<String>> message(long[] starts, int row) {
    if (batch == null
        || batch.starts() != starts
        || cursor.scan().input().scan().stream().view() != null) {
      return Optional.empty();
    }
    Batch all = requireNonNull(arrival.batch());
    long number = batch.arrival(row);
    return Optional.of(
        () ->
            cursor
                .scan()
                .show(
                    arrival,
                    IntStream.range(row, all.size())
                        .filter(each -> all.arrival(each) == number)
                        .findFirst()
                        .orElse(row)));
  }

  void giveRest(QueryScheduler.Worker worker) {
    worker.process(cursor, rows.takeRest(), arrival.cti());
  }
}
