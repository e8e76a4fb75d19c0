package io.sluice.planner.plan;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.FieldSelection;
import io.sluice.core.convert.FieldPath;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.TimeFormula;
import io.sluice.planner.catalog.StreamSchema;
import java.util.List;
import java.util.stream.Stream;

/**
 * What must be decoded of a stream's events for some scans and for its time gate, and where each
 * column then is: the fields, the document of a schemaless stream, the metadata.
 *
 * @param selection of a stream that has columns, all of which have a place whether read or not
 * @param names the fields of a schemaless stream
 */
public record ScanLayout(
    StreamSchema stream,
    FieldSelection selection,
    List<String> names,
    boolean document,
    List<String> metadata) {

  /** With {@code whole}, a later query may read anything of the events. */
  public static ScanLayout of(StreamSchema stream, List<PlanNode.Scan> scans, boolean whole) {
    List<ScanColumn> columns =
        Stream.concat(
                whole ? ScanColumn.all(stream).stream() : Stream.empty(),
                scans.stream().flatMap(scan -> scan.columns().stream()))
            .toList();
    List<TimeFormula.Inputs> times =
        stream.timeFields().stream().map(name -> inputsOfTime(stream, name)).toList();
    List<String> metadata =
        Stream.concat(
                ScanColumn.names(columns, ScanColumn.Origin.METADATA),
                times.stream().flatMap(time -> time.metadata().stream()))
            .distinct()
            .toList();
    if (stream.isSchemaless()) {
      return new ScanLayout(
          stream,
          FieldSelection.ALL,
          Stream.concat(
                  times.stream().flatMap(time -> time.fields().stream()),
                  ScanColumn.names(columns, ScanColumn.Origin.FIELD))
              .distinct()
              .toList(),
          ScanColumn.names(columns, ScanColumn.Origin.DOCUMENT).findAny().isPresent()
              || times.stream().anyMatch(TimeFormula.Inputs::document),
          metadata);
    }
    // An end edge is matched by all its fields.
    boolean all = whole || requireNonNull(stream.time()).eventModel() == EventModel.EDGE;
    FieldSelection selection =
        Stream.concat(
                times.stream().map(TimeFormula.Inputs::selection),
                scans.stream().map(PlanNode.Scan::selection))
            .reduce(all ? FieldSelection.ALL : FieldSelection.NONE, FieldSelection::union);
    return new ScanLayout(stream, selection, List.of(), false, metadata);
  }

  public int[] columnsOf(PlanNode.Scan scan) {
    return scan.columns().stream().mapToInt(this::column).toArray();
  }

  public int column(ScanColumn column) {
    String name = column.field().name();
    int fields = stream.isSchemaless() ? names.size() : stream.columns().size();
    return switch (column.origin()) {
      case FIELD -> stream.isSchemaless() ? names.indexOf(name) : declared(stream, name);
      case DOCUMENT -> fields;
      case METADATA -> fields + (document ? 1 : 0) + metadata.indexOf(name);
    };
  }

  private static TimeFormula.Inputs inputsOfTime(StreamSchema stream, String name) {
    TimeFormula formula = stream.timeFormulas().get(name);
    if (formula != null) {
      return formula.inputs();
    }
    return new TimeFormula.Inputs(
        List.of(name, FieldPath.split(name).get(0)),
        false,
        List.of(),
        FieldPath.find(stream.columns(), name)
            .map(path -> FieldSelection.of(path.indexes()))
            .orElse(FieldSelection.NONE));
  }

  private static int declared(StreamSchema stream, String name) {
    return stream.columns().stream().map(Field::name).toList().indexOf(name);
  }
}
