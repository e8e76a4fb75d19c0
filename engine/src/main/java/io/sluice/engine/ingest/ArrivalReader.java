package io.sluice.engine.ingest;

import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.Rejection;
import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.intake.TimeColumn;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.time.LatePolicy;
import io.sluice.core.time.RowNotice;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Arrival;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Picks one scan's view out of recorded arrivals. For one thread at a time. */
public final class ArrivalReader {
  private final BaseStream stream;
  private final PlanNode.Scan scan;
  private final boolean usesTime;
  private final Consumer<Problem> problems;
  private final UnseenFields unseen;
  private final Layout layout;

  /** For the fields of a schemaless stream, of which only the whole document is recorded. */
  private final @Nullable BatchDecoder decoder;

  /**
   * Events that the scan loses, for a bad value or because it uses time, go to {@code problems}.
   */
  public ArrivalReader(
      BaseStream stream,
      PlanNode.Scan scan,
      boolean usesTime,
      Consumer<Problem> problems,
      Consumer<String> warnings) {
    this.stream = stream;
    this.scan = scan;
    this.usesTime = usesTime;
    this.problems = problems;
    this.unseen = new UnseenFields(scan, warnings);
    this.layout = new Layout(stream, List.of(scan), false);
    boolean readsFields =
        stream.schema().isSchemaless()
            && scan.columns().stream()
                .anyMatch(column -> column.origin() == ScanColumn.Origin.FIELD);
    this.decoder = readsFields ? layout.newDocumentDecoder() : null;
  }

  /** Null if the scan sees none of its events. */
  public @Nullable Batch read(Arrival arrival) {
    Batch all = arrival.batch();
    if (all == null) {
      return null;
    }
    List<Arrival.Fault> faults = new ArrayList<>();
    Rows fields = decoder == null ? null : decode(decoder, all, faults);
    arrival.faults().stream()
        .filter(fault -> scan.selection().reads(fault.path()))
        .forEach(faults::add);
    List<Column> columns = new ArrayList<>();
    for (ScanColumn column : scan.columns()) {
      int recorded = arrival.columns().indexOf(Layout.label(column));
      if (fields != null && column.origin() == ScanColumn.Origin.FIELD) {
        columns.add(fields.column(layout.column(column)));
      } else {
        columns.add(
            recorded < 0
                ? RowEvents.nulls(column.field().type(), all.size())
                : all.column(recorded));
      }
    }
    Batch batch = all.withRows(new Rows(all.size(), columns));
    BitSet kept = new BitSet();
    kept.set(0, all.size());
    for (RowNotice late : usesTime ? arrival.late() : List.<RowNotice>of()) {
      drop(kept, batch, late.row(), Problem.Kind.LATE, late::reason);
    }
    faults.forEach(fault -> drop(kept, batch, fault.row(), Problem.Kind.ROW_ERROR, fault::reason));
    if (kept.cardinality() == all.size()) {
      return batch;
    }
    return kept.isEmpty() ? null : batch.select(kept.stream().toArray(), kept.cardinality());
  }

  private void drop(BitSet kept, Batch batch, int row, Problem.Kind kind, Supplier<String> reason) {
    if (kept.get(row)) {
      kept.clear(row);
      problems.accept(
          new Problem(
              kind,
              stream.name(),
              reason,
              () ->
                  RowEvents.show(
                      batch.rows(), row, scan.columns().stream().map(ScanColumn::field).toList())));
    }
  }

  private Rows decode(BatchDecoder documents, Batch all, List<Arrival.Fault> faults) {
    List<Message> messages = new ArrayList<>();
    for (int row = 0; row < all.size(); row++) {
      messages.add(message(all.column(0).box(row, DataType.STRING)));
    }
    DecodedBatch decoded = documents.decode(messages);
    if (!decoded.rejections().isEmpty()) {
      // An empty document stands in for each, so that the rows stay in their places.
      for (Rejection rejection : decoded.rejections()) {
        int row = messages.indexOf(rejection.message());
        faults.add(new Arrival.Fault(row, List.of(), rejection.reason()));
        messages.set(row, message(null));
      }
      decoded = documents.decode(messages);
    }
    unseen.saw(messages.size(), documents);
    decoded
        .faults()
        .forEach(fault -> faults.add(new Arrival.Fault(fault.row(), fault.path(), fault.reason())));
    String timeField = stream.schema().timeField();
    return timeField != null && stream.time().latePolicy() == LatePolicy.ADJUST
        ? new TimeColumn(stream.timed(), layout.request(), timeField, Events.of(decoded))
            .moveTo(decoded.rows(), all.starts())
        : decoded.rows();
  }

  private static Message message(@Nullable Object document) {
    return new Message(
        Objects.toString(document, "{}").getBytes(StandardCharsets.UTF_8), List.of());
  }
}
