package io.sluice.gateway.ingest;

import io.sluice.connectors.decode.BatchDecoder;
import io.sluice.connectors.decode.DecodeRequest;
import io.sluice.core.batch.FieldSelection;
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

  Layout(BaseStream stream, List<PlanNode.Scan> scans) {
    this.stream = stream;
    List<ScanColumn> columns = scans.stream().flatMap(scan -> scan.columns().stream()).toList();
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
                      .map(name -> FieldSelection.of(List.of(declared(name)))),
                  scans.stream().map(PlanNode.Scan::selection))
              // An end edge is matched by all its fields.
              .reduce(
                  stream.hasEdges() ? FieldSelection.ALL : FieldSelection.NONE,
                  FieldSelection::union);
      request = DecodeRequest.declared(selection, metadata);
    }
  }

  BatchDecoder newDecoder() {
    return stream.binding().newDecoder(request);
  }

  int field(String name) {
    return stream.schema().isSchemaless() ? request.names().indexOf(name) : declared(name);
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

  private int declared(String name) {
    return stream.schema().columns().stream().map(Field::name).toList().indexOf(name);
  }

  private static Stream<String> names(List<ScanColumn> columns, ScanColumn.Origin origin) {
    return columns.stream()
        .filter(column -> column.origin() == origin)
        .map(column -> column.field().name());
  }
}
