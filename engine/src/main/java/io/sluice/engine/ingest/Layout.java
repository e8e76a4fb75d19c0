package io.sluice.engine.ingest;

import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.intake.ScanView;
import io.sluice.core.batch.Rows;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.planner.plan.ScanLayout;
import java.util.List;

/** The columns that one feed decodes: all that any of its queries reads, and the event time. */
final class Layout {
  private final BaseStream stream;
  private final ScanLayout columns;
  private final DecodeRequest request;
  private final List<String> recordedLabels;

  /** If the events are {@code recorded}, a later query may read anything of them. */
  Layout(BaseStream stream, List<PlanNode.Scan> scans, boolean recorded) {
    this.stream = stream;
    this.columns = ScanLayout.of(stream.schema(), scans, recorded);
    this.request =
        new DecodeRequest(
            columns.selection(), columns.names(), columns.document(), columns.metadata());
    this.recordedLabels =
        recorded ? ScanColumn.all(stream.schema()).stream().map(Layout::label).toList() : List.of();
  }

  DecodeRequest request() {
    return request;
  }

  BatchDecoder newDecoder() {
    return stream.binding().newDecoder(request);
  }

  /** Reads the fields of a schemaless stream from its recorded documents. */
  BatchDecoder newDocumentDecoder() {
    return stream.binding().newDocumentDecoder(request.names());
  }

  /** The columns that are recorded, of rows in this layout. */
  Rows recorded(Rows rows) {
    int width = rows.columns().size();
    return width == recordedLabels.size()
        ? rows
        : new Rows(rows.size(), rows.columns().subList(width - recordedLabels.size(), width));
  }

  List<String> recordedLabels() {
    return recordedLabels;
  }

  /** What a recorded column is found by. */
  static String label(ScanColumn column) {
    return column.label() + " " + column.field().type();
  }

  int column(ScanColumn column) {
    return columns.column(column);
  }

  ScanView viewOf(Pipeline.Input input) {
    return new ScanView(
        stream.timed(),
        columns.columnsOf(input.scan()),
        input.scan().selection(),
        input.usesTime());
  }
}
