package io.sluice.core.time;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.state.ValueKey;
import io.sluice.core.text.Units;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the rows whose times cannot be right. */
final class Rejections {
  private final TimePolicy policy;
  private final OpenEdges edges;

  Rejections(TimePolicy policy, OpenEdges edges) {
    this.policy = policy;
    this.edges = edges;
  }

  List<RowNotice> find(Rows rows, LongColumn starts, @Nullable LongColumn ends, long now) {
    long latest =
        policy.maxFuture() == TimePolicy.OFF ? CtiClock.FARTHEST : now + policy.maxFuture();
    if (policy.eventModel() == EventModel.POINT
        && starts.isAllWithin(
            rows.size(), -CtiClock.FARTHEST, Math.min(latest, CtiClock.FARTHEST))) {
      return List.of();
    }
    OpenEdges.Trial trial = edges.trial();
    List<RowNotice> rejected = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      long start = starts.values()[row];
      Supplier<String> fault =
          starts.isNull(row)
              ? () -> "The event has no timestamp: its TIMESTAMP field is missing or NULL"
              : checkTime(start, latest);
      if (fault == null && policy.eventModel() == EventModel.INTERVAL) {
        fault = checkInterval(start, requireNonNull(ends), row);
      } else if (fault == null && policy.eventModel() == EventModel.EDGE) {
        ValueKey key = edges.keyOf(rows, row, start);
        fault =
            requireNonNull(ends).isNull(row)
                ? checkStartEdge(key, trial)
                : checkEndEdge(start, ends.values()[row], latest, key, trial);
      }
      if (fault != null) {
        rejected.add(new RowNotice(row, fault));
      }
    }
    return rejected;
  }

  private @Nullable Supplier<String> checkTime(long time, long latest) {
    if (time < -CtiClock.FARTHEST || time > CtiClock.FARTHEST) {
      return () -> "The timestamp " + time + " is out of range; check TIMESTAMP_UNIT";
    }
    return time <= latest
        ? null
        : () ->
            "The timestamp %s is more than MAX_FUTURE ('%s') ahead of the clock; check the device's clock and TIMESTAMP_UNIT, or raise MAX_FUTURE"
                .formatted(Instant.ofEpochMilli(time), Units.DURATION.format(policy.maxFuture()));
  }

  private @Nullable Supplier<String> checkInterval(long start, LongColumn ends, int row) {
    if (ends.isNull(row)) {
      return () -> "The interval event has no end: its END_TIMESTAMP field is missing or NULL";
    }
    long end = ends.values()[row];
    return end <= start ? wrongEnd(start, end) : checkTime(end, CtiClock.FARTHEST);
  }

  private @Nullable Supplier<String> checkStartEdge(ValueKey key, OpenEdges.Trial trial) {
    return trial.open(key)
        ? null
        : () ->
            "The open start edges of the stream hold the limit of %s; send their end edges"
                .formatted(Units.SIZE.format(edges.maxBytes()));
  }

  /** An edge may end as it starts, since refusing that would leave it open for ever. */
  private @Nullable Supplier<String> checkEndEdge(
      long start, long end, long latest, ValueKey key, OpenEdges.Trial trial) {
    Supplier<String> fault = end < start ? wrongEnd(start, end) : checkTime(end, latest);
    return fault != null || trial.close(key)
        ? fault
        : () ->
            "The end edge matches no open start edge at %s; it must repeat every other field of its start edge"
                .formatted(Instant.ofEpochMilli(start));
  }

  private static Supplier<String> wrongEnd(long start, long end) {
    return () ->
        "The event's end, %s, is not after its start, %s; check END_TIMESTAMP"
            .formatted(Instant.ofEpochMilli(end), Instant.ofEpochMilli(start));
  }
}
