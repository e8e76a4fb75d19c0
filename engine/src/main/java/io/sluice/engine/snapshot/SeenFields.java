package io.sluice.engine.snapshot;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.DocumentShape;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.log.ScanReader;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The fields that the events in a schemaless stream's history have. */
public final class SeenFields {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  /** Where keys are data, such as device names, there is no end to them. */
  private static final int MOST_FIELDS = 10_000;

  private SeenFields() {}

  /**
   * In the order in which they came. The type is ANY where values differ in kind, or are all null.
   */
  public static List<Field> of(BaseStream stream, Ingest ingest) {
    PlanNode.Scan scan =
        new PlanNode.Scan(
            stream.schema(), ScanColumn.all(stream.schema()).subList(0, 1), FieldSelection.ALL);
    Map<String, Set<DataType>> seen = new LinkedHashMap<>();
    if (stream.binding().isHistorical()) {
      try (FixedRows rows = new FileStreamRows(stream, ingest)) {
        note(rows.read(scan, problem -> {}, warning -> {}), seen);
      }
    } else {
      ingest.live(stream).history().ifPresent(history -> note(history, scan, seen));
    }
    return seen.entrySet().stream()
        .map(field -> new Field(field.getKey(), common(field.getValue())))
        .toList();
  }

  /** A whole segment knows its fields. */
  private static void note(History history, PlanNode.Scan scan, Map<String, Set<DataType>> seen) {
    ScanReader reader = new ScanReader(scan, history.stream(), problem -> {}, warning -> {});
    SegmentSplits segments = new SegmentSplits(history.stream(), reader);
    try (Slice slice = history.journal().slice()) {
      for (Slice.Stored rows : slice.segments()) {
        Optional<DocumentShape> shape = rows.segment().layout().documents();
        if (rows.from() == 0 && shape.filter(DocumentShape::complete).isPresent()) {
          shape.get().members().forEach(member -> note(member.name(), member.types(), seen));
        } else if (seen.size() < MOST_FIELDS) {
          List<Split> splits = new ArrayList<>();
          segments.add(rows, ScanFilter.NONE, splits);
          splits.forEach(split -> note(split, seen));
        }
      }
      FreshSplit.of(slice.fresh(), reader).forEach(split -> note(split, seen));
    }
  }

  private static void note(Split documents, Map<String, Set<DataType>> seen) {
    documents
        .read(ScanFilter.NONE, false)
        .forEachRemaining(
            batch -> {
              for (int row = 0; row < batch.size(); row++) {
                note(Objects.toString(batch.column(0).box(row, DataType.STRING), "{}"), seen);
              }
            });
  }

  private static void note(String name, Set<DataType> types, Map<String, Set<DataType>> seen) {
    if (seen.size() < MOST_FIELDS || seen.containsKey(name)) {
      seen.computeIfAbsent(name, unused -> new HashSet<>()).addAll(types);
    }
  }

  private static void note(String document, Map<String, Set<DataType>> seen) {
    try (JsonParser parser = JSON.createParser(document)) {
      parser.nextToken();
      for (String name; (name = parser.nextFieldName()) != null; parser.skipChildren()) {
        JsonToken value = parser.nextToken();
        note(
            name,
            value == JsonToken.VALUE_NULL ? Set.of() : Set.of(DocumentShape.typeOf(value)),
            seen);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DataType common(Set<DataType> types) {
    if (types.equals(Set.of(DataType.BIGINT, DataType.FLOAT))) {
      return DataType.FLOAT;
    }
    return types.size() == 1 ? types.iterator().next() : DataType.ANY;
  }
}
