package io.sluice.connectors.intake;

import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.spi.Field;
import io.sluice.core.time.Admission;
import io.sluice.core.time.EdgeRules;
import io.sluice.core.time.LatePolicy;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimeGate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A stream's time gate, with the reading of the fields that it judges events by. */
public final class TimeAssigner {
  private final TimedStream stream;
  private final List<String> timeFields;
  private final TimeGate gate;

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
  public List<RowNotice> check(Events events, DecodeRequest request) {
    Times times = new Times(events, request);
    return times.explain(
        gate.check(events.rows(), times.starts(), times.ends(), System.currentTimeMillis()));
  }

  public Admission admit(Events events, DecodeRequest request, long now) {
    Times times = new Times(events, request);
    Admission admitted =
        gate.admit(events.rows(), times.starts(), times.ends(), events.partitions(), now);
    Batch batch = admitted.batch();
    // An end edge starts where it closes its event, but must keep saying which event that is.
    if (stream.time().latePolicy() == LatePolicy.ADJUST && !stream.hasEdges()) {
      batch = batch.withRows(times.columns.get(0).moveTo(batch.rows(), batch.starts()));
    }
    return new Admission(
        batch, times.explain(admitted.rejected()), admitted.late(), admitted.cti());
  }

  /** The start and the end of some events, as far as the stream has them. */
  private final class Times {
    private final List<TimeColumn> columns = new ArrayList<>();
    private final Map<Integer, String> unreadable = new HashMap<>();

    Times(Events events, DecodeRequest request) {
      for (String field : timeFields) {
        TimeColumn column = new TimeColumn(stream, request, field, events);
        column.unreadable().forEach(unreadable::putIfAbsent);
        columns.add(column);
      }
    }

    /** NULL in a row whose end is unreadable too, which would otherwise pass for a start edge. */
    @Nullable LongColumn starts() {
      if (columns.isEmpty()) {
        return null;
      }
      LongColumn starts = columns.get(0).millis();
      if (unreadable.isEmpty()) {
        return starts;
      }
      boolean[] nulls =
          starts.nulls() == null ? new boolean[starts.values().length] : starts.nulls().clone();
      unreadable.keySet().forEach(row -> nulls[row] = true);
      return new LongColumn(starts.values(), nulls);
    }

    @Nullable LongColumn ends() {
      return columns.size() < 2 ? null : columns.get(1).millis();
    }

    /** The gate sees only that a time is missing; the field may tell why. */
    List<RowNotice> explain(List<RowNotice> rejected) {
      if (unreadable.isEmpty()) {
        return rejected;
      }
      return rejected.stream()
          .map(
              notice -> {
                String reason = unreadable.get(notice.row());
                return reason == null ? notice : new RowNotice(notice.row(), () -> reason);
              })
          .toList();
    }
  }
}
