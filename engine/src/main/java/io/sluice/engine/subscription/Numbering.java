package io.sluice.engine.subscription;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Signal;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Makes a query's rows the entries of a subscription's journal. */
final class Numbering {
  /** A reader has a whole entry in the heap. */
  private static final long ENTRY_BYTES = 256 << 10;

  private final List<Field> given;
  private final List<ScanColumn> columns;
  private final long time;
  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<Rows> open = new ArrayList<>();
  private long openBytes;
  private long last;

  private Numbering(List<Field> fields, long last, long time) {
    this.given = fields.subList(1, fields.size());
    this.columns =
        fields.stream().map(field -> new ScanColumn(ScanColumn.Origin.FIELD, field)).toList();
    this.last = last;
    this.time = time;
  }

  /**
   * Each row has its position in a new first column, and as its place in the order of arrival,
   * which filters and projections keep.
   *
   * @param fields the position's, and then those of the rows
   */
  static List<Arrival> of(List<Field> fields, List<Rows> parts, long last, long time) {
    Numbering numbering = new Numbering(fields, last, time);
    parts.forEach(numbering::add);
    numbering.endEntry();
    return numbering.arrivals;
  }

  private void add(Rows rows) {
    long bytes = rows.estimateBytes() + (long) Long.BYTES * rows.size();
    int step = (int) Math.max(1, rows.size() / (bytes / ENTRY_BYTES + 1));
    for (int from = 0; from < rows.size(); from += step) {
      Rows part = rows.slice(from, Math.min(rows.size(), from + step));
      long share = bytes / rows.size() * part.size();
      if (openBytes + share > ENTRY_BYTES) {
        endEntry();
      }
      open.add(part);
      openBytes += share;
    }
  }

  private void endEntry() {
    if (open.isEmpty()) {
      return;
    }
    Rows rows = Rows.concat(given, open);
    long first = last + 1;
    long[] positions = new long[rows.size()];
    Arrays.setAll(positions, row -> first + row);
    Rows numbered = new Rows(rows.size(), List.of(new LongColumn(positions, null))).beside(rows);
    Batch batch = new Batch(numbered, RowArrays.repeat(time, rows.size())).withArrivalsFrom(first);
    arrivals.add(
        new Arrival(
            time, columns, batch, List.of(), List.of(), TimeGate.NO_CTI, Signal.NONE, null));
    last += rows.size();
    open.clear();
    openBytes = 0;
  }
}
