package io.sluice.gateway.ingest;

import io.sluice.connectors.decode.BatchDecoder;
import io.sluice.connectors.decode.DecodeRequest;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.List;
import java.util.stream.Stream;

/** The columns that one feed decodes: all that any of its queries reads, and the event time. */
final class Layout {
  private final BaseStream stream;
  private final DecodeRequest request;
  private final List<String> declared;
  private final List<String> recordedLabels;

  /** If the events are {@code recorded}, a later query may read anything of them. */
  Layout(BaseStream stream, List<PlanNode.Scan> scans, boolean recorded) {
    this.stream = stream;
    this.declared = stream.schema().columns().stream().map(Field::name).toList();
    List<ScanColumn> whole = recorded ? ScanColumn.all(stream.schema()) : List.of();
    this.recordedLabels = whole.stream().map(Layout::label).toList();
    List<ScanColumn> columns =
        Stream.concat(whole.stream(), scans.stream().flatMap(scan -> scan.columns().stream()))
            .toList();
    List<String> metadata = names(columns, ScanColumn.Origin.METADATA).distinct().toList();
    if (stream.schema().isSchemaless()) {
      List<String> names =
          Stream.concat(stream.timeFields().stream(), names(columns, ScanColumn.Origin.FIELD))
              .distinct()
              .toList();
      request =
          DecodeRequest.schemaless(
              names, names(columns, ScanColumn.Origin.DOCUMENT).findAny().isPresent(), metadata);
    } else {
      FieldSelection selection =
          Stream.concat(
                  stream.timeFields().stream()
                      .map(name -> FieldSelection.of(List.of(declared.indexOf(name)))),
                  scans.stream().map(PlanNode.Scan::selection))
              // An end edge is matched by all its fields.
              .reduce(
                  stream.hasEdges() || recorded ? FieldSelection.ALL : FieldSelection.NONE,
                  FieldSelection::union);
      request = DecodeRequest.declared(selection, metadata);
    }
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

  int field(String name) {
    return stream.schema().isSchemaless() ? request.names().indexOf(name) : declared.indexOf(name);
  }

  DataType fieldType(int field) {
    return stream.schema().isSchemaless()
        ? DataType.ANY
        : stream.schema().columns().get(field).type();
  }

  int column(ScanColumn column) {
    int fields =
        stream.schema().isSchemaless() ? request.names().size() : stream.schema().columns().size();
    return switch (column.origin()) {
      case FIELD -> field(column.field().name());
      case DOCUMENT -> fields;
      case METADATA ->
          fields + (request.document() ? 1 : 0) + request.metadata().indexOf(column.field().name());
    };
  }

  private static Stream<String> names(List<ScanColumn> columns, ScanColumn.Origin origin) {
    return columns.stream()
        .filter(column -> column.origin() == origin)
        .map(column -> column.field().name());
  }
}
