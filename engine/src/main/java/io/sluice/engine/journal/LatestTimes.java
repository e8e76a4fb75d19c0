package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.storage.LogContents;
import io.sluice.storage.LogSegment;
import io.sluice.storage.segment.Segment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * How late some events were at most, in their own time and in each DATETIME column. A journal keeps
 * this of those that it has lost, so that a query for later ones is known to be complete.
 *
 * @param aliveUntil the latest end of an event; an open edge counts as a point
 */
public record LatestTimes(long rowtime, long aliveUntil, Map<String, Long> columns) {
  public static final LatestTimes NONE = new LatestTimes(Long.MIN_VALUE, Long.MIN_VALUE, Map.of());

  static LatestTimes decode(Bytes note) {
    if (note.length() == 0) {
      return NONE;
    }
    StateReader state = new StateReader(note.toArray());
    Map<String, Long> columns = new HashMap<>();
    ((Map<?, ?>) requireNonNull(state.readValue()))
        .forEach((name, time) -> columns.put((String) name, (Long) time));
    return new LatestTimes(state.readLong(), state.readLong(), columns);
  }

  public Bytes encode() {
    StateWriter state = new StateWriter();
    state.writeValue(columns);
    state.writeLong(rowtime);
    state.writeLong(aliveUntil);
    return Bytes.wrap(state.toBytes());
  }

  /** With the first rows of an arrival. */
  public LatestTimes plus(Arrival arrival, int rows) {
    Batch batch = arrival.batch();
    if (batch == null || rows == 0) {
      return this;
    }

    return plus(
        arrival.columns(),
        latest(arrival.times(), rows),
        batch.hasLifetimes()
            ? IntStream.range(0, rows).mapToLong(batch::end).max().orElseThrow()
            : Long.MIN_VALUE,
        column -> latest(batch.column(column), rows));
  }

  /** With the events of a log before the given one. */
  LatestTimes plus(LogContents<Entry> log, long event) {
    LatestTimes all = this;
    for (LogSegment<Entry> each : log.segments()) {
      EventColumns layout = ((EntrySegment) each).layout();
      Segment segment = each.segment();
      int rows = (int) Math.min(segment.rows(), Math.max(0, event - each.extent().firstEvent()));
      all =
          rows == 0
              ? all
              : all.plus(
                  layout.columns(),
                  latest(segment, layout.timePlace(), rows),
                  layout.hasLifetimes() ? latest(segment, endPlace(layout), rows) : Long.MIN_VALUE,
                  column -> latest(segment, layout.places().get(column), rows));
    }
    for (Entry entry : log.fresh()) {
      long rows = Math.min(entry.arrival().size(), Math.max(0, event - entry.firstEvent()));
      all = all.plus(entry.arrival(), (int) rows);
    }
    return all;
  }

  /** The latest end among some stored events, by the statistics of their columns. */
  static long aliveUntil(EventColumns layout, IntFunction<Optional<ColumnStatistics>> statistics) {
    return layout.hasLifetimes()
        ? latest(statistics.apply(endPlace(layout)))
        : latest(statistics.apply(layout.timePlace())) + 1;
  }

  private static int endPlace(EventColumns layout) {
    return requireNonNull(layout.marks().get(EventColumns.Mark.END));
  }

  private LatestTimes plus(List<ScanColumn> all, long start, long end, IntToLongFunction latest) {
    Map<String, Long> merged = new HashMap<>(columns);
    for (int column = 0; column < all.size(); column++) {
      if (all.get(column).field().type().kind() == TypeKind.DATETIME) {
        merged.merge(all.get(column).label(), latest.applyAsLong(column), Math::max);
      }
    }
    long until = Math.max(start + 1, end == Batch.OPEN ? start : end);
    return new LatestTimes(Math.max(rowtime, start), Math.max(aliveUntil, until), merged);
  }

  private static long latest(Segment segment, int place, int rows) {
    if (rows == segment.rows()) {
      return latest(segment.statistics(place));
    }
    int last = (rows - 1) / segment.pageRows();
    long latest = latest(segment.readPage(place, last, null, 0), rows - last * segment.pageRows());
    for (int page = 0; page < last; page++) {
      latest = Math.max(latest, latest(segment.statistics(place, page)));
    }
    return latest;
  }

  private static long latest(Column times, int rows) {
    return latest(ColumnStatistics.of(times, DataType.DATETIME, 0, rows));
  }

  private static long latest(Optional<ColumnStatistics> times) {
    return times.orElseThrow().max() instanceof Long max ? max : Long.MIN_VALUE;
  }
}
