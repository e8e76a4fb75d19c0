package io.sluice.engine.snapshot;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.Ingest;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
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
    Optional<FixedRows> history =
        stream.binding().isHistorical()
            ? Optional.of(new FileStreamRows(stream, ingest))
            : ingest
                .live(stream)
                .history()
                .map(kept -> new HistoryRows(stream, kept.journal().slice()));
    Map<String, Set<DataType>> seen = new LinkedHashMap<>();
    history.ifPresent(
        found -> {
          try (FixedRows rows = found) {
            rows.read(scan, problem -> {}, warning -> {})
                .read(ScanFilter.NONE, false)
                .forEachRemaining(
                    batch -> {
                      for (int row = 0; row < batch.size(); row++) {
                        note(
                            Objects.toString(batch.column(0).box(row, DataType.STRING), "{}"),
                            seen);
                      }
                    });
          }
        });
    return seen.entrySet().stream()
        .map(field -> new Field(field.getKey(), common(field.getValue())))
        .toList();
  }

  private static void note(String document, Map<String, Set<DataType>> seen) {
    try (JsonParser parser = JSON.createParser(document)) {
      parser.nextToken();
      for (String name; (name = parser.nextFieldName()) != null; parser.skipChildren()) {
        JsonToken value = parser.nextToken();
        Set<DataType> types =
            seen.size() < MOST_FIELDS
                ? seen.computeIfAbsent(name, unused -> new HashSet<>())
                : seen.get(name);
        if (types != null && value != JsonToken.VALUE_NULL) {
          types.add(typeOf(value));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DataType typeOf(JsonToken value) {
    return switch (value) {
      case VALUE_NUMBER_INT -> DataType.BIGINT;
      case VALUE_NUMBER_FLOAT -> DataType.FLOAT;
      case VALUE_TRUE, VALUE_FALSE -> DataType.BOOLEAN;
      case VALUE_STRING -> DataType.STRING;
      default -> DataType.ANY;
    };
  }

  private static DataType common(Set<DataType> types) {
    if (types.equals(Set.of(DataType.BIGINT, DataType.FLOAT))) {
      return DataType.FLOAT;
    }
    return types.size() == 1 ? types.iterator().next() : DataType.ANY;
  }
}
