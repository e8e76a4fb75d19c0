package io.sluice.core.time;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The entrance of one source: gives each row its lifetime, judges it late or not, and keeps the
 * CTI. The time is always an argument, {@code now}. Not thread-safe.
 *
 * <p>The values of the rows are never changed. A start edge has the end {@link Batch#OPEN}. An end
 * edge is a point at the time at which it closes its event, and names that event in {@link
 * Batch#closedArrival}; it is late only if every query has dropped its start edge.
 */
public final class TimeGate {
  /** The CTI before there is one. */
  public static final long NO_CTI = CtiClock.NONE;

  /** The time of what the clock alone will not bring. */
  public static final long NEVER = CtiClock.NEVER;

  private final TimePolicy policy;
  private final CtiClock clock;
  private final OpenEdges edges;
  private final Rejections rejections;
  private long arrivals;

  public TimeGate(TimePolicy policy, EdgeRules edgeRules) {
    this.policy = policy;
    clock = new CtiClock(policy);
    edges = new OpenEdges(edgeRules);
    rejections = new Rejections(policy, edges);
  }

  public long cti() {
    return clock.cti();
  }

  /**
   * The rows that {@code admit} would reject. Changes nothing.
   *
   * @param timestamps the rows' times; not read on processing time
   * @param ends the rows' END_TIMESTAMP; not read for points
   */
  public List<RowNotice> check(
      Rows rows, @Nullable LongColumn timestamps, @Nullable LongColumn ends, Moment now) {
    return policy.eventTime()
        ? rejections.find(rows, requireNonNull(timestamps), ends, now.latest())
        : List.of();
  }

  /**
   * Takes rows in their order of arrival. Arguments as for {@link #check}, and each row's
   * partition, which counts once {@link #setPartitions} has named any.
   */
  public Admission admit(
      Rows rows,
      @Nullable LongColumn timestamps,
      @Nullable LongColumn ends,
      IntFunction<String> partitions,
      Moment now) {
    clock.keepPace(now);
    long firstArrival = arrivals;
    arrivals += rows.size();
    if (!policy.eventTime()) {
      clock.restartQuiet(now);
      Batch batch = new Batch(rows, RowArrays.repeat(cti(), rows.size()));
      return new Admission(batch.withArrivalsFrom(firstArrival), List.of(), List.of(), cti());
    }
    List<RowNotice> rejected = check(rows, timestamps, ends, now);
    Intake intake =
        new Intake(
            policy,
            clock,
            edges,
            rows,
            requireNonNull(timestamps),
            ends,
            firstArrival,
            isPartitioned() ? partitions : null,
            now);
    int from = 0;
    for (RowNotice notice : rejected) {
      intake.take(from, notice.row());
      from = notice.row() + 1;
    }
    intake.take(from, rows.size());
    if (rejected.size() < rows.size()) {
      clock.endBatch(now);
    }
    return new Admission(intake.batch(), rejected, intake.late(), cti());
  }

  /**
   * An explicit CTI. Returns the CTI, which never moves back. With IDLE_TIMEOUT, call {@link #tick}
   * first, so that the idle time so far is not added on top.
   */
  public long advance(long to) {
    clock.advance(to);
    return cti();
  }

  /** Takes over a CTI that the events which it has been given again had led to. */
  public void resumeAt(long cti) {
    clock.resumeAt(cti);
  }

  /** Lets the clock move the CTI, as on processing time and when idle. Returns the CTI. */
  public long tick(Moment now) {
    clock.tick(now);
    return cti();
  }

  /**
   * The monotonic time at which to {@link #tick} next on the way to a CTI, which may be past; or
   * {@link #NEVER}. Ask again after any other call that changes the gate.
   */
  public long dueAt(long wantedCti, Moment now) {
    return clock.dueAt(wantedCti, now);
  }

  /**
   * How far the CTI is ahead of a wall clock that has been set back, if that is too far to wait for
   * the clock; otherwise 0. Only a gate {@link #afresh} has the right time again.
   */
  public long strandedBy(Moment now) {
    return clock.strandedBy(now);
  }

  /**
   * While it is idle before its first event, the CTI that its ticks have stood for; else {@link
   * #NO_CTI}. Nothing is due for that, though it may be for a later one.
   */
  public long toldUntil() {
    return clock.toldUntil();
  }

  /** Whether a tick may move the CTI before the next event. */
  public boolean dependsOnClock() {
    return clock.dependsOnClock();
  }

  /**
   * The monotonic time from which the source is silent, so that the other inputs of a query need
   * not wait for it; or {@link #NEVER}.
   */
  public long silentAt() {
    return clock.silentAt();
  }

  /** Names the partitions that hold unread messages. Until none does, the source is not idle. */
  public void setBehind(Set<String> partitions, Moment now) {
    clock.setBehind(partitions, now);
  }

  /**
   * Says whether the source is connected and being read, as it is at first. Idle time does not
   * count while it is not, and the timeout starts anew when it is back, or when this is first
   * called after a restore.
   */
  public void setConnected(boolean connected, Moment now) {
    clock.setConnected(connected, now);
  }

  /**
   * Ends the input, and returns the CTI to pass on before {@code finish}. On an edge stream it is
   * just after the latest time seen, and windows end their open edges there.
   */
  public long end() {
    if (policy.eventModel() == EventModel.EDGE) {
      clock.passLatest();
    }
    return cti();
  }

  /** Names all partitions of the source. The CTI follows the slowest of them. */
  public void setPartitions(Set<String> names) {
    clock.partitions().set(names);
  }

  public boolean isPartitioned() {
    return !clock.partitions().isEmpty();
  }

  /** The partition that holds the CTI back, if there are several. */
  public Optional<String> slowestPartition() {
    return clock.partitions().slowest();
  }

  /**
   * A gate for the events that come after the end: it has no CTI, and numbers them on from here.
   */
  public TimeGate afresh() {
    TimeGate next = new TimeGate(policy, edges.rules());
    next.arrivals = arrivals;
    next.setPartitions(clock.partitions().names());
    return next;
  }

  /** The latest time that an event has had, or {@link #NO_CTI}. */
  long latestEvent() {
    return clock.latestEvent();
  }

  /** What a snapshot leaves out, since the monotonic clock of one run means nothing in the next. */
  void writeTimers(StateWriter state) {
    clock.writeTimers(state);
  }

  void readTimers(StateReader state) {
    clock.readTimers(state);
  }

  /** A gate on which events can be tried out. */
  TimeGate copy() {
    TimeGate copy = afresh();
    copy.restore(snapshot());
    return copy;
  }

  /** An estimate of the heap that the open edges hold. */
  public long stateBytes() {
    return edges.bytes();
  }

  public byte[] snapshot() {
    StateWriter state = new StateWriter();
    state.writeLong(arrivals);
    clock.write(state);
    edges.write(state);
    clock.writeFuture(state);
    return state.toBytes();
  }

  /** Takes over a snapshot. Called on a new gate. */
  public void restore(byte[] saved) {
    StateReader state = new StateReader(saved);
    arrivals = state.readLong();
    clock.read(state);
    edges.read(state);
    clock.readFuture(state);
  }
}
