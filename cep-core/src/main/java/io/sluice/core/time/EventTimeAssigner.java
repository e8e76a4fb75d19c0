package io.sluice.core.time;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.JsonText;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.Stateful;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.BitSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link EventTimeSpec}. Its wall clock is when its input arrived, so that reading a
 * journal again gives the same rows.
 */
public final class EventTimeAssigner extends SingleInputOperator implements Stateful {
  private static final long NONE = TimeGate.NO_CTI;

  private final EventTimeSpec spec;
  private final OperatorContext context;
  private final TimeGate gate;
  private long now = NONE;
  private long firstTime = NONE;
  private long inputTime = NONE;
  private long followed = NONE;

  EventTimeAssigner(EventTimeSpec spec, OperatorContext context, Receiver output) {
    super(output);
    this.spec = spec;
    this.context = context;
    this.gate = new TimeGate(spec.policy(), EdgeRules.NONE);
  }

  /** The latest time that it has given a row, or {@link TimeGate#NO_CTI}. */
  public long latestTime() {
    return gate.latestEvent();
  }

  public TimePolicy policy() {
    return spec.policy();
  }

  /** The CTI that its own rows have led to. */
  public long cti() {
    return gate.cti();
  }

  /** The CTI that it has had from the other inputs of its query, or {@link TimeGate#NO_CTI}. */
  public long followed() {
    return followed;
  }

  public boolean hasEnded() {
    return inputTime == CtiClock.FARTHEST;
  }

  /** Whether the other inputs of its query need not wait for it. */
  public boolean isSilent(boolean sourcesAreSilent) {
    return spec.policy().idleTimeout() == TimePolicy.OFF
        ? sourcesAreSilent && spec.policy().silence() != TimePolicy.OFF
        : gate.silentAt() <= now;
  }

  /** Leaves the time since its last input out of its silence, as a source was away meanwhile. */
  public void resumeAt(long wallTime) {
    if (now != NONE) {
      gate.setConnected(false, Moment.at(now));
      gate.setConnected(true, moveClockTo(wallTime));
    }
  }

  /** Goes on to a CTI of the other inputs of its query. */
  public void follow(long cti) {
    followed = Math.max(followed, cti);
    output.advance(Math.max(gate.cti(), followed));
  }

  /** How far its input has come, in the time of that input. */
  public long inputTime() {
    return inputTime;
  }

  /** The time that no event before its first has had, unless the first was late. */
  public long pastEarlierEvents() {
    return firstTime == NONE
        ? CtiClock.FARTHEST
        : firstTime + Math.max(0, spec.policy().ctiDelay()) + 1;
  }

  @Override
  public void accept(Batch batch) {
    long[] starts = batch.starts();
    for (int row = 0; row < batch.size(); row++) {
      inputTime = Math.max(inputTime, starts[row]);
    }
    TimeValues values = timesOf(batch.rows());
    if (!spec.arrivesAtStart()) {
      admit(batch.rows(), values, context.arrivalTime());
    } else if (!dependsOnArrivals(batch, values)) {
      admit(batch.rows(), values, inputTime);
    } else {
      for (int from = 0, to = 0; from < batch.size(); from = to) {
        while (to < batch.size() && starts[to] == starts[from]) {
          to++;
        }
        Rows together = batch.rows().slice(from, to);
        admit(together, timesOf(together), starts[from]);
      }
    }
  }

  @Override
  public void advance(long cti) {
    inputTime = Math.max(inputTime, Math.min(cti, CtiClock.FARTHEST));
    long time = spec.arrivesAtStart() ? inputTime : context.arrivalTime();
    if (time != NONE && gate.dependsOnClock()) {
      gate.tick(moveClockTo(time));
    }
    output.advance(Math.max(gate.cti(), followed));
  }

  @Override
  public void finish() {
    inputTime = CtiClock.FARTHEST;
    output.finish();
  }

  @Override
  public long inputCtiFor(long outputCti) {
    if (!spec.arrivesAtStart()
        || !gate.dependsOnClock()
        || outputCti <= Math.max(gate.cti(), followed)) {
      return NO_DEADLINE;
    }
    // Any first CTI of its input starts its clock.
    return now == NONE ? 0 : gate.dueAt(outputCti, Moment.at(now));
  }

  /** It is never split, so one shard has all its state. */
  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    if (shard == 0) {
      state.writeLong(now);
      state.writeLong(firstTime);
      state.writeLong(inputTime);
      state.writeLong(followed);
      state.writeBytes(gate.snapshot());
      gate.writeTimers(state);
    }
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    if (shard == 0) {
      StateReader state = new StateReader(saved);
      now = state.readLong();
      firstTime = state.readLong();
      inputTime = state.readLong();
      followed = state.readLong();
      gate.restore(state.readBytes());
      gate.readTimers(state);
    }
  }

  private Moment moveClockTo(long time) {
    if (now == NONE) {
      gate.setConnected(true, Moment.at(time));
    }
    now = Math.max(now, time);
    return Moment.at(now);
  }

  private TimeValues timesOf(Rows rows) {
    Field field = spec.input().get(spec.column());
    return new TimeValues(
        field.name(), rows.column(spec.column()), field.type(), rows.size(), spec.times());
  }

  /** Whether it matters when each row came, as it does for silence and for rows from the future. */
  private boolean dependsOnArrivals(Batch batch, TimeValues values) {
    TimePolicy policy = spec.policy();
    long[] times = values.later().values();
    return policy.idleTimeout() != TimePolicy.OFF
        || ((policy.live() || policy.maxFuture() != TimePolicy.OFF)
            && IntStream.range(0, batch.size()).anyMatch(row -> times[row] > batch.starts()[row]));
  }

  private void admit(Rows rows, TimeValues values, long arrivalTime) {
    Moment moment = moveClockTo(arrivalTime);

    TimedRows timed = new TimedRows(rows, values.millis(), null);
    if (values.hasLater()) {
      timed =
          new RepeatedHourResolver(timed, new TimedRows(rows, values.later(), null))
              .resolve(gate, -1, row -> "", moment);
    }
    boolean hasFollowed = followed > gate.cti();
    Admission admitted = timed.admitAt(gate, row -> "", moment);
    Batch all = admitted.batch();
    // A column of another type is not passed on: the stream's readers get the start in its place.
    if (spec.policy().latePolicy() == LatePolicy.ADJUST
        && spec.input().get(spec.column()).type().kind().isInteger()) {
      all = all.withRows(rows.with(spec.column(), values.movedTo(all.starts())));
    }
    Batch kept = withoutLost(all, admitted, values);
    if (kept.size() > 0) {
      firstTime = firstTime == NONE ? kept.starts()[0] : firstTime;
      output.accept(hasFollowed ? kept.behind(followed) : kept);
    }
  }

  /** Marks the late rows, and reports those that no reader sees. */
  private Batch withoutLost(Batch all, Admission admitted, TimeValues values) {
    if (admitted.rejected().isEmpty() && admitted.late().isEmpty()) {
      return all;
    }
    BitSet lost = new BitSet();
    for (RowNotice notice : RowNotice.explained(admitted.rejected(), values.unreadable())) {
      lost.set(notice.row());
      context.rowError(reason(notice), shown(all, notice));
    }
    Function<RowNotice, @Nullable Runnable> reports =
        notice -> () -> context.late(reason(notice), shown(all, notice));
    if (spec.policy().dropsLate()) {
      for (RowNotice notice : admitted.late()) {
        lost.set(notice.row());
        context.late(reason(notice), shown(all, notice));
      }
    }
    return RowNotice.markLate(all, admitted.late(), reports).filter(row -> !lost.get(row));
  }

  private String reason(RowNotice notice) {
    return "In the derived stream " + spec.stream() + ": " + notice.reason();
  }

  private Supplier<String> shown(Batch batch, RowNotice notice) {
    return () ->
        JsonText.of(batch.rows().box(notice.row(), spec.input()), DataType.struct(spec.input()));
  }
}
