package io.sluice.engine.durable;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.TargetColumns;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.ingest.InsertedRows;
import io.sluice.engine.ingest.LiveStream;
import io.sluice.engine.ingest.StreamWrites;
import io.sluice.planner.analysis.InsertedValues;
import io.sluice.planner.statement.Constant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A memory stream. Its journal stores, with the rows, which entry they came from, so that it gets
 * each row once although the query gives some again after a crash.
 */
final class StreamTargetWriter implements TargetWriter {
  private final StreamWrites writes;
  private final InsertedRows rows;
  private final List<Field> columns;

  private final boolean schemaless;
  private final WrittenEntries written;

  StreamTargetWriter(CatalogEntry query, BaseStream stream, Ingest ingest) {
    Durable definition = (Durable) query.definition();
    LiveStream live = ingest.live(stream);
    this.writes = live.writes();
    this.rows = new InsertedRows(stream, TargetColumns.of(query.pins().written(), stream.schema()));
    this.columns = definition.columns();

    this.schemaless = stream.schema().isSchemaless();
    this.written = new WrittenEntries(query, live.history().map(History::journal));
  }

  @Override
  public boolean has(long entry) {
    return written.include(entry);
  }

  @Override
  public List<String> write(List<Change> changes, long entry, IntentLog intents) {
    List<String> refusals = new ArrayList<>();
    Map<String, String> offsets = written.offsetsAfter(entry);
    if (schemaless) {
      writes.deliver(convert(changes, rows::document, refusals), offsets);
    } else {
      List<List<@Nullable Object>> given = new ArrayList<>();
      Function<List<@Nullable Object>, List<@Nullable Object>> conversion =
          values -> {
            List<@Nullable Object> row = rows.row(values);
            given.add(values);
            return row;
          };
      writes.deliver(rows.events(given, convert(changes, conversion, refusals)), offsets);
    }
    return refusals;
  }

  private <T> List<T> convert(
      List<Change> changes, Function<List<@Nullable Object>, T> conversion, List<String> refusals) {
    List<T> converted = new ArrayList<>();
    for (Change change : changes) {
      List<@Nullable Object> values = new ArrayList<>();
      for (Field column : columns) {
        values.add(
            InsertedValues.natural(
                new Constant(column.type(), change.values().get(values.size()))));
      }
      try {
        converted.add(conversion.apply(values));
      } catch (SluiceException e) {
        refusals.add(e.getMessage());
      }
    }
    return converted;
  }
}
