package io.sluice.engine.journal;

import com.google.common.base.Suppliers;
import io.sluice.core.batch.Batch;
import io.sluice.storage.LogContents;
import io.sluice.storage.LogSegment;
import io.sluice.storage.segment.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The retained events of a journal at one moment, which stay readable until it is closed. */
public final class Slice implements AutoCloseable {
  /** A range of a segment's rows. */
  public record Stored(EntrySegment segment, int from, int to) {}

  private final Journal journal;
  private final LogContents<Entry> log;
  private final LatestTimes gone;
  private final long end;
  private final List<RecordedGap> gaps;
  private final Supplier<Long> first;

  Slice(Journal journal, LogContents<Entry> log, LatestTimes gone) {
    long earliest = journal.retention().earliest(journal.clock());
    this.journal = journal;
    this.log = log;
    this.gone = gone;
    this.end = journal.head().end().event();
    this.gaps = journal.head().gaps().all().stream().filter(gap -> gap.to() >= earliest).toList();
    long event = journal.firstCounted(journal.retention().events(), end);
    // It may have to read a segment, which the journal's lock must not wait for.
    this.first =
        Suppliers.memoize(
            () ->
                log.first(event, earliest)
                    .map(place -> Math.min(end, Math.max(event, place.firstEvent())))
                    .orElse(end));
  }

  /** How many events the journal had before these. */
  public long firstEvent() {
    return first.get();
  }

  public long size() {
    return end - firstEvent();
  }

  /** The gaps whose events would have been among these. */
  public List<RecordedGap> gaps() {
    return gaps.stream().filter(gap -> gap.event() >= end - journal.retention().events()).toList();
  }

  /** Of the events before these. */
  public LatestTimes latestBefore() {
    return latestBefore(firstEvent());
  }

  /** Of the events before one of these, or before the end. */
  public LatestTimes latestBefore(long event) {
    return gone.plus(log, event);
  }

  /**
   * An event of a range such that none before it in the range is alive at a time or later. It is
   * less than a page or a batch before the first that is, and the range's end if none is.
   */
  public long firstAliveFrom(long time, long from, long to) {
    for (LogSegment<Entry> each : log.segments()) {
      Segment segment = each.segment();
      EventColumns layout = ((EntrySegment) each).layout();
      LogSegment.Extent extent = each.extent();
      if (extent.endEvent() > from && LatestTimes.aliveUntil(layout, segment::statistics) > time) {
        for (int row = 0; row < segment.rows(); row += segment.pageRows()) {
          int page = row / segment.pageRows();
          long first = extent.firstEvent() + row;
          if (first + segment.rowsOf(page) > from
              && LatestTimes.aliveUntil(layout, place -> segment.statistics(place, page)) > time) {
            return Math.min(to, Math.max(from, first));
          }
        }
      }
    }
    for (Entry entry : log.fresh()) {
      Batch batch = entry.arrival().batch();
      if (batch != null
          && entry.endEvent() > from
          && IntStream.range(0, batch.size()).anyMatch(row -> batch.end(row) > time)) {
        return Math.min(to, Math.max(from, entry.firstEvent()));
      }
    }
    return to;
  }

  /** The older events. Throws if any of all its events is missing. */
  public List<Stored> segments() {
    List<Stored> parts = new ArrayList<>(log.segments().size());
    long next = firstEvent();
    for (LogSegment<Entry> each : log.segments()) {
      LogSegment.Extent extent = each.extent();
      long last = Math.min(end, extent.endEvent());
      if (last > next) {
        EntrySegment segment = (EntrySegment) each;
        journal.checkNoGap(next, extent.firstEvent(), segment.firstTime());
        parts.add(
            new Stored(
                segment, (int) (next - extent.firstEvent()), (int) (last - extent.firstEvent())));
        next = last;
      }
    }
    for (Entry entry : log.fresh()) {
      if (Math.min(end, entry.endEvent()) > next) {
        journal.checkNoGap(next, entry);
        next = entry.endEvent();
      }
    }
    journal.checkNoGap(next, end, journal.clock().millis());
    return parts;
  }

  /** The events after those of the segments. */
  public List<Arrival> fresh() {
    long from = firstEvent();
    List<Arrival> arrivals = new ArrayList<>(log.fresh().size());
    for (Entry entry : log.fresh()) {
      if (entry.endEvent() > from && entry.endEvent() <= end && entry.arrival().size() > 0) {
        arrivals.add(entry.from(from).arrival());
      }
    }
    return arrivals;
  }

  @Override
  public void close() {
    log.close();
  }
}
