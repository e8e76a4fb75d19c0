package io.sluice.core.pattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import org.jspecify.annotations.Nullable;

/** Sets the terms of a condition that reads only numbers of rows, straight from the rows' cells. */
final class NumberTerms {
  private final RowFormat format;
  private final Reading[] readings;

  /** The term's place in a row, and the one array that it is written to. */
  private static final class Reading {
    final Tracker.Cell cell;
    final int place;
    final long @Nullable [] longs;
    final double @Nullable [] doubles;

    Reading(Tracker.Cell cell, int place, Column target) {
      this.cell = cell;
      this.place = place;
      longs = target instanceof LongColumn column ? column.values() : null;
      doubles = target instanceof DoubleColumn column ? column.values() : null;
    }
  }

  private NumberTerms(RowFormat format, Reading[] readings) {
    this.format = format;
    this.readings = readings;
  }

  /** Null if any of the terms, given by their places in the tracker, is something else. */
  static @Nullable NumberTerms of(
      int[] terms, Tracker tracker, RowFormat format, Column[] targets) {
    Reading[] readings = new Reading[terms.length];
    for (int i = 0; i < terms.length; i++) {
      Tracker.Cell cell = tracker.cell(terms[i]);
      if (cell == null || cell.column() == Term.CLASSIFIER || !format.isNumber(cell.column())) {
        return null;
      }
      readings[i] = new Reading(cell, format.place(cell.column()), targets[i]);
    }
    return new NumberTerms(format, readings);
  }

  /** False if a term is NULL, which it leaves to the general way. */
  boolean set(Tracker.Summary summary, Partition partition, long current) {
    long[] cells = partition.cells;
    for (Reading reading : readings) {
      long row = reading.cell.row(summary, current);
      int at = partition.cell(row);
      if (row == Attempt.NO_ROW || format.isNull(cells, at, reading.place)) {
        return false;
      }
      if (reading.longs != null) {
        reading.longs[0] = cells[at + reading.place];
      } else if (reading.doubles != null) {
        reading.doubles[0] = Double.longBitsToDouble(cells[at + reading.place]);
      }
    }
    return true;
  }
}
