package io.sluice.engine.journal;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.storage.LogRecord;
import java.util.ArrayList;
import java.util.List;

/**
 * An arrival in a log.
 *
 * @param number its place among the entries of all logs. A view's changes have the number of the
 *     entry that caused them.
 * @param endEvent how many events its journal has had, with these; 0 if no journal keeps it
 */
public record Entry(
    @Override long number, @Override long endEvent, Arrival arrival, @Override long bytes)
    implements LogRecord {
  private static final long BYTES_PER_ENTRY = 256;
  private static final long BYTES_PER_COLUMN = 64;

  /** With an estimate of what the arrival's rows hold. */
  public static Entry of(long number, long endEvent, Arrival arrival, long rowBytes) {
    return new Entry(
        number,
        endEvent,
        arrival,
        BYTES_PER_ENTRY
            + BYTES_PER_COLUMN * arrival.columns().size()
            + (long) Long.BYTES * arrival.size()
            + arrival.noticeBytes()
            + rowBytes);
  }

  public static Entry of(long number, long endEvent, Arrival arrival) {
    Batch batch = arrival.batch();
    return of(number, endEvent, arrival, batch == null ? 0 : batch.rows().estimateBytes());
  }

  @Override
  public long time() {
    return arrival.time();
  }

  /** A later entry's CTI says all that a bare CTI does. */
  @Override
  public boolean isProvisional() {
    return arrival.batch() == null && arrival.signal().isRepeated();
  }

  @Override
  public long firstEvent() {
    return endEvent - arrival.size();
  }

  /** Without the events before the given one. */
  public Entry from(long event) {
    return event <= firstEvent()
        ? this
        : select(
            RowArrays.range((int) Math.min(event - firstEvent(), arrival.size()), arrival.size()));
  }

  /** Only the given rows, which are in ascending order. It ends where this one does. */
  public Entry select(int[] rows) {
    return of(number, endEvent, arrival.select(rows));
  }

  /** Its events in entries of the same number, each of at most so many bytes or of one event. */
  public List<Entry> pieces(long mostBytes) {
    int size = arrival.size();
    if (bytes <= mostBytes || size < 2) {
      return List.of(this);
    }
    int step = (int) Math.max(1, size / (bytes / mostBytes + 1));
    List<Entry> pieces = new ArrayList<>();
    for (int from = 0; from < size; from += step) {
      int to = Math.min(size, from + step);
      pieces.addAll(of(number, firstEvent() + to, arrival.slice(from, to)).pieces(mostBytes));
    }
    return pieces;
  }
}
