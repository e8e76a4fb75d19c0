package io.sluice.core.time;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.text.Units;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The entrance of one source: gives each row its time, judges it late or not, and keeps the CTI.
 * The wall clock is always an argument, {@code now}, in epoch milliseconds. Not thread-safe.
 */
public final class TimeGate {
  /** The CTI before there is one. */
  public static final long NO_CTI = Long.MIN_VALUE;

  /** Times are within this many milliseconds of the epoch, so that no window's bounds overflow. */
  private static final long FARTHEST = 1L << 56;

  private final TimePolicy policy;
  private long cti = NO_CTI;
  private long ctiFromEvents = NO_CTI;
  private long explicitCti = NO_CTI;
  private long eventsSinceCti;
  private long arrivals;

  public TimeGate(TimePolicy policy) {
    this.policy = policy;
  }

  public long cti() {
    return cti;
  }

  /**
   * The rows that {@link #admit} would reject. Changes nothing.
   *
   * @param timestamps the rows' times; not read on processing time
   */
  public List<RowNotice> check(Rows rows, @Nullable LongColumn timestamps, long now) {
    if (!policy.eventTime()) {
      return List.of();
    }
    LongColumn times = requireNonNull(timestamps);
    long latest = policy.maxFuture() == TimePolicy.OFF ? FARTHEST : now + policy.maxFuture();
    List<RowNotice> rejected = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      long time = times.values()[row];
      if (times.isNull(row)) {
        rejected.add(
            new RowNotice(
                row, () -> "The event has no timestamp: its TIMESTAMP field is missing or NULL"));
      } else if (time < -FARTHEST || time > FARTHEST) {
        rejected.add(
            new RowNotice(
                row, () -> "The timestamp " + time + " is out of range; check TIMESTAMP_UNIT"));
      } else if (time > latest) {
        rejected.add(new RowNotice(row, () -> tooFarAhead(time)));
      }
    }
    return rejected;
  }

  /** Takes rows in their order of arrival. Arguments as for {@link #check}. */
  public Admission admit(Rows rows, @Nullable LongColumn timestamps, long now) {
    long firstArrival = arrivals;
    arrivals += rows.size();
    if (!policy.eventTime()) {
      Batch batch = new Batch(rows, RowArrays.repeat(tick(now), rows.size()));
      return new Admission(batch.withArrivalsFrom(firstArrival), List.of(), List.of(), cti);
    }
    List<RowNotice> rejected = check(rows, timestamps, now);
    long[] times = requireNonNull(timestamps).values();
    long[] starts = policy.latePolicy() == LatePolicy.ADJUST ? times.clone() : times;
    List<RowNotice> late = new ArrayList<>();
    int nextRejected = 0;
    for (int row = 0; row < rows.size(); row++) {
      if (nextRejected < rejected.size() && rejected.get(nextRejected).row() == row) {
        nextRejected++;
        continue;
      }
      long time = times[row];
      if (time < cti && policy.latePolicy() == LatePolicy.ADJUST) {
        starts[row] = cti;
      } else if (time < cti) {
        late.add(lateNotice(row, time));
      }
      if (++eventsSinceCti == policy.ctiFrequency()) {
        eventsSinceCti = 0;
        ctiFromEvents = Math.max(ctiFromEvents, time - policy.ctiDelay());
        cti = Math.max(cti, ctiFromEvents);
      }
    }
    boolean[] marks = new boolean[late.isEmpty() ? 0 : rows.size()];
    late.forEach(notice -> marks[notice.row()] = true);
    Batch batch = new Batch(rows, starts).withLate(late.isEmpty() ? null : marks);
    return new Admission(batch.withArrivalsFrom(firstArrival), rejected, late, cti);
  }

  /** An explicit CTI. Returns the CTI, which never moves back. */
  public long advance(long to) {
    explicitCti = Math.max(explicitCti, Math.min(to, FARTHEST));
    cti = Math.max(cti, explicitCti);
    return cti;
  }

  /** Lets the wall clock move the CTI, where it does. Returns the CTI. */
  public long tick(long now) {
    if (!policy.eventTime()) {
      cti = Math.max(cti, now);
    }
    return cti;
  }

  private String tooFarAhead(long time) {
    return "The timestamp %s is more than MAX_FUTURE ('%s') ahead of the clock; check the device's clock and TIMESTAMP_UNIT, or raise MAX_FUTURE"
        .formatted(Instant.ofEpochMilli(time), Units.DURATION.format(policy.maxFuture()));
  }

  private RowNotice lateNotice(int row, long time) {
    long passed = cti;
    boolean explicit = time < explicitCti;
    long delay = policy.ctiDelay() + ctiFromEvents - time;
    return new RowNotice(
        row,
        () ->
            "The event at %s is late, as the CTI is at %s; %s"
                .formatted(
                    Instant.ofEpochMilli(time),
                    Instant.ofEpochMilli(passed),
                    explicit
                        ? "ADVANCE STREAM has passed it"
                        : "CTI_DELAY='" + Units.DURATION.format(delay) + "' would have kept it"));
  }
}
