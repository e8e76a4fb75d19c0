package io.sluice.engine.ingest;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.DecoderState;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.connectors.intake.Events;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.time.Admission;
import io.sluice.core.time.RowNotice;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.log.RowEvents;
import io.sluice.engine.log.SentRows;
import io.sluice.engine.problem.Allowance;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.planner.plan.ScanLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** The columns that one feed decodes: all that any of its queries reads, and the event time. */
final class Layout {
  private final BaseStream stream;
  private final DecodeRequest request;
  private final List<ScanColumn> recorded;

  /** Those of its arrivals, which begin with the recorded ones, and where each is when decoded. */
  private final List<ScanColumn> columns;

  private final int[] decoded;

  /** If the events are {@code journalled}, a later query may read anything of them. */
  Layout(BaseStream stream, List<PlanNode.Scan> scans, boolean journalled) {
    ScanLayout layout = ScanLayout.of(stream.schema(), scans, journalled);
    this.stream = stream;
    this.request =
        new DecodeRequest(layout.selection(), layout.names(), layout.document(), layout.metadata());
    this.recorded = journalled ? ScanColumn.all(stream.schema()) : List.of();
    this.columns =
        Stream.concat(recorded.stream(), scans.stream().flatMap(scan -> scan.columns().stream()))
            .distinct()
            .toList();
    this.decoded = columns.stream().mapToInt(layout::column).toArray();
  }

  DecodeRequest request() {
    return request;
  }

  BatchDecoder newDecoder(DecoderState state) {
    return stream.binding().newDecoder(request, state);
  }

  /** Rows of the stream's declared columns, laid out as its decoder would give them. */
  Events events(SentRows sent) {
    Events events = RowEvents.of(sent, stream.schema().columns());
    if (request.metadata().isEmpty()) {
      return events;
    }
    Rows later = events.later();
    return new Events(
        withMetadata(events.rows(), sent),
        later == null ? null : withMetadata(later, sent),
        events.faults(),
        events.payloads(),
        events.partitions());
  }

  private Rows withMetadata(Rows rows, SentRows sent) {
    List<Field> known = stream.schema().metadata();
    List<Column> all = new ArrayList<>(rows.columns());
    for (String name : request.metadata()) {
      int index = Iterables.indexOf(known, field -> field.name().equalsIgnoreCase(name));
      ColumnBuilder values = new ColumnBuilder(known.get(index).type(), rows.size());
      for (int row = 0; row < rows.size(); row++) {
        List<?> metadata = sent.metadataOf(row);
        values.set(row, metadata.isEmpty() ? null : metadata.get(index));
      }
      all.add(values.build());
    }
    return new Rows(rows.size(), all);
  }

  /** The events that at least one query may see. */
  Arrival arrival(Events events, Admission admitted, long now) {
    Batch all = admitted.batch();
    List<Column> values = new ArrayList<>(decoded.length);
    for (int column : decoded) {
      values.add(all.column(column));
    }
    List<FieldFault> faults = new ArrayList<>(0);
    for (FieldFault fault : events.faults()) {
      List<Integer> path = new ArrayList<>(fault.path());
      path.set(0, Ints.indexOf(decoded, path.get(0)));
      if (path.get(0) >= 0) {
        faults.add(new FieldFault(fault.row(), path, fault.reason()));
      }
    }
    Arrival arrival =
        new Arrival(
            now,
            columns,
            all.withRows(new Rows(all.size(), values)),
            faults,
            admitted.late(),
            admitted.cti(),
            false,
            events.payloads());
    List<RowNotice> dropped = stream.time().dropsLate() ? admitted.late() : List.of();
    if (admitted.rejected().isEmpty() && dropped.isEmpty()) {
      return arrival;
    }
    BitSet seen = new BitSet();
    seen.set(0, all.size());
    Iterables.concat(admitted.rejected(), dropped).forEach(notice -> seen.clear(notice.row()));
    return arrival.select(seen.stream().toArray());
  }

  /** What a journal keeps of one of its arrivals. */
  Arrival recorded(Arrival arrival, Allowance payloads) {
    return arrival.size() == 0 ? arrival : arrival.keeping(recorded, payloads::take);
  }
}
