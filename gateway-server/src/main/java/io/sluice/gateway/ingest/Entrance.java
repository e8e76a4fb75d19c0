package io.sluice.gateway.ingest;

import io.sluice.core.batch.Batch;
import io.sluice.core.time.Admission;
import io.sluice.core.time.LatePolicy;
import io.sluice.core.time.RowNotice;
import io.sluice.core.time.TimeGate;
import io.sluice.gateway.catalog.BaseStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream's time gate, with the reading of the fields that it judges events by. */
final class Entrance {
  private final BaseStream stream;
  private final TimeGate gate;

  Entrance(BaseStream stream) {
    this.stream = stream;
    this.gate = new TimeGate(stream.time());
  }

  TimeGate gate() {
    return gate;
  }

  /** The rows that {@link #admit} would reject. Changes nothing. */
  List<RowNotice> check(Events events, Layout layout) {
    TimeColumn starts = starts(events, layout);
    return starts == null
        ? List.of()
        : explain(gate.check(events.rows(), starts.millis(), System.currentTimeMillis()), starts);
  }

  Admission admit(Events events, Layout layout) {
    TimeColumn starts = starts(events, layout);
    Admission admitted =
        gate.admit(
            events.rows(), starts == null ? null : starts.millis(), System.currentTimeMillis());
    if (starts == null) {
      return admitted;
    }
    Batch batch = admitted.batch();
    if (stream.time().latePolicy() == LatePolicy.ADJUST) {
      batch = batch.withRows(starts.moveTo(batch.rows(), batch.starts()));
    }
    return new Admission(
        batch, explain(admitted.rejected(), starts), admitted.late(), admitted.cti());
  }

  private @Nullable TimeColumn starts(Events events, Layout layout) {
    String field = stream.schema().timeField();
    return field == null ? null : new TimeColumn(stream.binding(), layout, field, events);
  }

  /** The gate sees only that a time is missing; the field may tell why. */
  private static List<RowNotice> explain(List<RowNotice> rejected, TimeColumn times) {
    return rejected.stream()
        .map(
            notice -> {
              String reason = times.unreadable().get(notice.row());
              return reason == null ? notice : new RowNotice(notice.row(), () -> reason);
            })
        .toList();
  }
}
