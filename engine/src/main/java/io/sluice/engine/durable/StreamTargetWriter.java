package io.sluice.engine.durable;

import com.google.common.collect.Lists;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.core.batch.Batch;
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
import io.sluice.engine.log.SentRows;
import io.sluice.planner.analysis.InsertedValues;
import io.sluice.planner.statement.Constant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A memory stream. Its journal stores, with the rows, which entry they came from, so that it gets
 * each row once although the query gives some again after a crash.
 */
final class StreamTargetWriter implements TargetWriter {
  private static final int BOXED_ROWS = 4096;

  private final StreamWrites writes;
  private final InsertedRows rows;
  private final List<Field> columns;
  private final List<Field> targets;
  private final List<Field> stored;
  private final boolean schemaless;
  private final WrittenEntries written;

  StreamTargetWriter(CatalogEntry query, BaseStream stream, Ingest ingest) {
    Durable definition = (Durable) query.definition();
    LiveStream live = ingest.live(stream);
    this.writes = live.writes();
    this.targets = TargetColumns.of(query.pins().written(), stream.schema());
    this.rows = new InsertedRows(stream, targets);
    this.columns = definition.columns();
    this.stored = stream.schema().columns();
    this.schemaless = stream.schema().isSchemaless();
    this.written = new WrittenEntries(query, live.history().map(History::journal));
  }

  @Override
  public boolean has(long entry) {
    return written.include(entry);
  }

  @Override
  public void forgetEntries() {
    written.forget();
  }

  @Override
  public boolean takesBatches() {
    return !schemaless;
  }

  /** Boxes a few rows at a time, as all at once they would take ten times their room. */
  @Override
  public List<String> write(List<Batch> batches, long entry) {
    List<String> refusals = new ArrayList<>();
    List<SentRows> parts = new ArrayList<>();
    List<List<@Nullable Object>> boxed = new ArrayList<>();
    for (Batch batch : batches) {
      for (int row = 0; row < batch.size(); row++) {
        if (boxed.size() == BOXED_ROWS) {
          parts.add(events(boxed, refusals));
          boxed.clear();
        }
        boxed.add(batch.rows().box(row, columns));
      }
    }
    parts.add(events(boxed, refusals));
    SentRows all = parts.size() == 1 ? parts.get(0) : SentRows.concat(stored, parts);
    parts.clear();
    writes.deliver(all, written.offsetsAfter(entry));
    return refusals;
  }

  @Override
  public List<String> write(List<Change> changes, long entry, IntentLog intents) {
    List<String> refusals = new ArrayList<>();
    writes.deliver(
        convert(Lists.transform(changes, Change::values), rows::document, refusals),
        written.offsetsAfter(entry));
    return refusals;
  }

  private SentRows events(List<List<@Nullable Object>> boxed, List<String> refusals) {
    List<List<@Nullable Object>> given = new ArrayList<>();
    Function<List<@Nullable Object>, List<@Nullable Object>> conversion =
        values -> {
          List<@Nullable Object> row = rows.row(values);
          given.add(values);
          return row;
        };
    return rows.events(given, convert(boxed, conversion, refusals));
  }

  private <T> List<T> convert(
      List<List<@Nullable Object>> boxed,
      Function<List<@Nullable Object>, T> conversion,
      List<String> refusals) {
    List<T> converted = new ArrayList<>();
    for (List<@Nullable Object> row : boxed) {
      List<@Nullable Object> values = new ArrayList<>();
      for (Field column : columns) {
        int place = values.size();
        values.add(
            InsertedValues.natural(
                new Constant(column.type(), row.get(place)), targets.get(place).type()));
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
