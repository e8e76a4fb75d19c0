package io.sluice.core.time;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows of one batch their lifetimes, judging each by the CTI that those before it left.
 */
final class Intake {
  private final TimePolicy policy;
  private final CtiClock clock;
  private final OpenEdges edges;
  private final Rows rows;
  private final long[] timestamps;
  private final boolean ascending;
  private final boolean inRuns;
  private final @Nullable LongColumn sentEnds;
  private final long firstArrival;
  private final @Nullable IntFunction<String> partitions;
  private final Moment now;
  private final long[] starts;
  private final long[] ends;
  private final long[] closedArrivals;
  private final List<RowNotice> late = new ArrayList<>();

  Intake(
      TimePolicy policy,
      CtiClock clock,
      OpenEdges edges,
      Rows rows,
      LongColumn timestamps,
      @Nullable LongColumn sentEnds,
      long firstArrival,
      @Nullable IntFunction<String> partitions,
      Moment now) {
    this.partitions = partitions;
    this.now = now;
    this.policy = policy;
    this.clock = clock;
    this.edges = edges;
    this.rows = rows;
    this.timestamps = timestamps.values();
    this.ascending = timestamps.isKnownToAscend(rows.size());
    this.inRuns =
        policy.eventModel() == EventModel.POINT
            && partitions == null
            && policy.ctiFrequency() == 1
            && (!policy.live()
                || timestamps.isAllWithin(rows.size(), -CtiClock.FARTHEST, now.wall()));
    this.sentEnds = sentEnds;
    this.firstArrival = firstArrival;
    boolean hasEdges = policy.eventModel() == EventModel.EDGE;
    starts =
        hasEdges || policy.latePolicy() == LatePolicy.ADJUST
            ? Arrays.copyOf(this.timestamps, rows.size())
            : this.timestamps;
    ends = new long[policy.eventModel() == EventModel.POINT ? 0 : rows.size()];
    closedArrivals = RowArrays.repeat(Batch.NO_ARRIVAL, hasEdges ? rows.size() : 0);
  }

  /** Takes a range of rows, none of which is rejected. */
  void take(int from, int to) {
    EventModel model = policy.eventModel();

    for (int row = from; row < to; row++) {
      if (inRuns && timestamps[row] >= clock.cti()) {
        row = clock.countWhileOnTime(timestamps, ascending, row, to) - 1;
      } else if (model == EventModel.POINT) {
        takeStart(row, Batch.OPEN);
      } else if (model == EventModel.INTERVAL) {
        ends[row] = requireNonNull(sentEnds).values()[row];
        takeStart(row, ends[row]);
      } else if (requireNonNull(sentEnds).isNull(row)) {
        takeStartEdge(row);
      } else {
        takeEndEdge(row, sentEnds.values()[row]);
      }
    }
  }

  /** A start can be adjusted only to a time before {@code limit}. */
  private void takeStart(int row, long limit) {
    long time = timestamps[row];
    if (time < clock.cti()) {
      if (policy.latePolicy() == LatePolicy.ADJUST && clock.cti() < limit) {
        starts[row] = clock.cti();
      } else {
        late.add(new RowNotice(row, clock.explainLate(time)));
      }
    }
    count(row, time);
  }

  private void takeStartEdge(int row) {
    boolean dropped = timestamps[row] < clock.cti() && policy.latePolicy() == LatePolicy.DROP;
    edges.open(
        edges.keyOf(rows, row, timestamps[row]), new OpenEdges.Edge(firstArrival + row, dropped));
    ends[row] = Batch.OPEN;
    takeStart(row, Batch.OPEN);
  }

  private void takeEndEdge(int row, long end) {
    OpenEdges.Edge edge = edges.close(edges.keyOf(rows, row, timestamps[row]));
    if (edge.dropped()) {
      late.add(new RowNotice(row, () -> "The end edge is dropped, since its start edge was late"));
    }
    closedArrivals[row] = edge.arrival();
    starts[row] = Math.max(end, clock.cti());
    ends[row] = starts[row] + 1;
    count(row, end);
  }

  private void count(int row, long time) {
    clock.count(partitions == null ? null : partitions.apply(row), time, now);
  }

  List<RowNotice> late() {
    return late;
  }

  Batch batch() {

    return new Batch(rows, starts)
        .withEnds(ends.length == 0 ? null : ends)
        .withClosedArrivals(closedArrivals.length == 0 ? null : closedArrivals)
        .withArrivalsFrom(firstArrival);
  }
}
