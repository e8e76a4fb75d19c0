package io.sluice.connectors.intake;

import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.time.Admission;
import io.sluice.core.time.EdgeRules;
import io.sluice.core.time.LatePolicy;
import io.sluice.core.time.Moment;
import io.sluice.core.time.RepeatedHourResolver;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimeValues;
import io.sluice.core.time.TimedRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A stream's time gate, with the reading of the fields that it judges events by. */
public final class TimeAssigner {
  private static final long[] NO_STARTS = {};

  private final TimedStream stream;
  private final List<String> timeFields;
  private final TimeGate gate;

  /** The time fields, as they are placed for the request that was last used. */
  private List<TimeField> fields = List.of();

  private @Nullable DecodeRequest placedFor;

  public TimeAssigner(TimedStream stream, long maxEdgeBytes) {
    this.stream = stream;
    this.timeFields = stream.timeFields();
    List<Field> columns = stream.binding().columns();
    List<Integer> identity =
        IntStream.range(0, columns.size())
            .filter(column -> !timeFields.contains(columns.get(column).name()))
            .boxed()
            .toList();
    this.gate =
        new TimeGate(
            stream.time(),
            stream.hasEdges() ? new EdgeRules(columns, identity, maxEdgeBytes) : EdgeRules.NONE);
  }

  private TimeAssigner(TimedStream stream, TimeGate gate) {
    this.stream = stream;
    this.timeFields = stream.timeFields();
    this.gate = gate;
  }

  /** For the events after the end. */
  public TimeAssigner afresh() {
    return new TimeAssigner(stream, gate.afresh());
  }

  public TimeGate gate() {
    return gate;
  }

  /** The rows that {@link #admit} would reject. Changes nothing. */
  public List<RowNotice> check(Events events, DecodeRequest request, Moment now) {
    Map<Integer, String> unreadable = new HashMap<>();
    return RowNotice.explained(
        read(events, request, now, unreadable).checkAt(gate, now), unreadable);
  }

  public Admission admit(Events events, DecodeRequest request, Moment now) {
    Map<Integer, String> unreadable = new HashMap<>();
    Admission admitted =
        read(events, request, now, unreadable).admitAt(gate, events.partitions(), now);
    Batch batch = admitted.batch();
    // An end edge starts where it closes its event, but must keep saying which event that is.
    if (stream.time().latePolicy() == LatePolicy.ADJUST && !stream.hasEdges()) {
      batch = batch.withRows(fields.get(0).moveTo(batch.rows(), batch.starts()));
    }
    return new Admission(
        batch,
        RowNotice.explained(admitted.rejected(), unreadable),
        admitted.late(),
        admitted.cti());
  }

  /** Gives the events their times, and notes why any has none. */
  private TimedRows read(
      Events events, DecodeRequest request, Moment now, Map<Integer, String> unreadable) {
    if (!request.equals(placedFor)) {
      fields = timeFields.stream().map(name -> new TimeField(stream, request, name)).toList();
      placedFor = request;
    }
    TimedRows earlier = new TimedRows(events.rows(), null, null);
    if (fields.isEmpty()) {
      // Only on a live source does the time of arrival say when something happened.
      return events.later() == null || !stream.binding().isLive()
          ? earlier
          : new RepeatedHourResolver(earlier, new TimedRows(events.later(), null, null))
              .nearestTo(now.wall());
    }
    Reading first = new Reading(events.rows(), events.faults(), false, unreadable);
    if (events.later() == null && !first.hasRepeatedText) {
      return first.timed;
    }
    Rows laterRows = Objects.requireNonNullElse(events.later(), events.rows());
    int edgeEnd =
        stream.hasEdges()
            ? stream.binding().columns().stream()
                .map(Field::name)
                .toList()
                .indexOf(timeFields.get(1))
            : -1;
    return new RepeatedHourResolver(
            first.timed, new Reading(laterRows, events.faults(), true, unreadable).timed)
        .resolve(gate, edgeEnd, events.partitions(), now);
  }

  /** The starts and ends of some events, with each repeated local time as one of its instants. */
  private final class Reading {
    private final TimedRows timed;
    private boolean hasRepeatedText;

    Reading(Rows rows, List<FieldFault> faults, boolean later, Map<Integer, String> unreadable) {
      LongColumn starts = take(fields.get(0).read(rows, faults, NO_STARTS, unreadable), later);
      LongColumn ends =
          fields.size() < 2
              ? null
              : take(fields.get(1).read(rows, faults, starts.values(), unreadable), later);
      timed = new TimedRows(rows, withoutUnreadable(starts, unreadable), ends);
    }

    private LongColumn take(TimeValues values, boolean later) {
      hasRepeatedText |= values.hasLater();
      return later ? values.later() : values.millis();
    }

    /** NULL in a row whose end is unreadable too, which would otherwise pass for a start edge. */
    private static LongColumn withoutUnreadable(
        LongColumn starts, Map<Integer, String> unreadable) {
      if (unreadable.isEmpty()) {
        return starts;
      }
      boolean[] nulls =
          starts.nulls() == null ? new boolean[starts.values().length] : starts.nulls().clone();
      unreadable.keySet().forEach(row -> nulls[row] = true);
      return new LongColumn(starts.values(), nulls);
    }
  }
}
