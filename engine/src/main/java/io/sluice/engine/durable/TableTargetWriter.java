package io.sluice.engine.durable;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.ValueKey;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.TargetColumns;
import io.sluice.engine.table.ResultWriter;
import io.sluice.engine.table.Tables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A stored table. Its journal stores with the rows which entry they came from, as a stream's does.
 */
final class TableTargetWriter implements TargetWriter {

  private final ResultWriter rows;
  private final List<Integer> key;
  private final WrittenEntries written;

  TableTargetWriter(CatalogEntry query, CatalogEntry table, Tables tables) {
    Durable definition = (Durable) query.definition();

    this.rows =
        tables.writerTo(
            table,
            query.id(),
            definition.columns(),
            TargetColumns.of(query.pins().written(), table.schema()));
    this.key = definition.blueprint().sinkKey();
    this.written = new WrittenEntries(query, Optional.of(tables.get(table).journal()));
  }

  @Override
  public boolean isKeyed() {
    return !key.isEmpty();
  }

  @Override
  public boolean has(long entry) {
    return written.include(entry);
  }

  @Override
  public void forgetEntries() {
    written.forget();
  }

  /** A row that leaves and enters with one entry is updated, so its other columns stay. */
  @Override
  public List<Change> ofOneEntry(List<Change> changes) {
    if (changes.stream().noneMatch(Change::removal)) {
      return changes;
    }
    Map<ValueKey, Change> last = new LinkedHashMap<>();
    changes.forEach(
        change -> last.put(new ValueKey(key.stream().map(change.values()::get).toList()), change));
    return List.copyOf(last.values());
  }

  @Override
  public List<String> write(List<Change> changes, long entry, IntentLog intents) {
    try {
      return rows.write(changes, written.offsetsAfter(entry));
    } catch (SluiceException e) {
      // It has lost its connection if another writer is taking its place.
      throw e.code() == ErrorCode.LOCK_TIMEOUT || e.code() == ErrorCode.CONNECTION_LOST
          ? new SluiceException(ErrorCode.SOURCE_UNAVAILABLE, String.valueOf(e.getMessage()), e)
          : e;
    }
  }
}
