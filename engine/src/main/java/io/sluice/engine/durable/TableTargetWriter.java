package io.sluice.engine.durable;

import com.google.common.collect.ImmutableMap;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.TargetColumns;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.table.ResultWriter;
import io.sluice.engine.table.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A stored table. Its journal stores with the rows which entry they came from, as a stream's does.
 * Rows that outgrow a transaction are written in several. With a key, it does no harm to write
 * those again; with none, the journal also stores how many rows of the entry it has.
 */
final class TableTargetWriter implements TargetWriter {
  private final Journal journal;
  private final ResultWriter rows;
  private final List<Field> columns;
  private final List<Integer> key;
  private final WrittenEntries written;

  /** The columns to which a replay gives the same values. */
  private final List<Integer> repeatable;

  /** The offset that names an entry which is written in part, and counts those rows. */
  private final String partOffset;

  TableTargetWriter(CatalogEntry query, Catalog catalog, Tables tables) {
    Durable definition = (Durable) query.definition();
    CatalogEntry table = catalog.require(definition.target().orElseThrow());
    Set<Integer> varying = Repeatability.of(definition, catalog).varying();
    this.journal = tables.get(table).journal();
    this.columns = definition.columns();
    this.rows =
        tables.writerTo(
            table, query.id(), columns, TargetColumns.of(query.pins().written(), table.schema()));
    this.key = definition.blueprint().sinkKey();
    this.written = new WrittenEntries(query, Optional.of(journal));
    this.repeatable =
        IntStream.range(0, columns.size())
            .filter(column -> !varying.contains(column))
            .boxed()
            .toList();
    this.partOffset = "part of query " + query.id();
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

  @Override
  public boolean takesBatches() {
    return true;
  }

  @Override
  public boolean takesParts() {
    return true;
  }

  @Override
  public void writeEntries(List<List<Batch>> entries, long last, Consumer<String> refusals) {
    try {
      if (entries.size() > 1 || !TargetDelivery.isLarge(entries.get(0))) {
        List<Change> changes = new ArrayList<>();
        entries.forEach(entry -> changes.addAll(changesOf(entry)));
        writeFrom(0, changes, isKeyed(), "", last, refusals);
      } else if (isKeyed()) {
        writeFrom(0, changesOf(entries.get(0)), true, "", last, refusals);
      } else {
        appendInParts(new EntryChanges(entries.get(0), columns), last, refusals);
      }
    } catch (SluiceException e) {
      // It has lost its connection if another writer is taking its place.
      throw e.code() == ErrorCode.LOCK_TIMEOUT || e.code() == ErrorCode.CONNECTION_LOST
          ? new SluiceException(ErrorCode.SOURCE_UNAVAILABLE, String.valueOf(e.getMessage()), e)
          : e;
    }
  }

  @Override
  public List<String> write(List<Change> changes, long entry, IntentLog intents) {
    throw new IllegalStateException("A table takes batches");
  }

  /** A replay may give the rows in another order, so those that are counted are sorted. */
  private void appendInParts(EntryChanges entry, long number, Consumer<String> refusals) {
    // After an edit the entry may give other rows, of which the table then has none.
    String name = number + " " + entry.hashOf(repeatable) + " ";
    String part = journal.head().offsets().getOrDefault(partOffset, "");
    int done = part.startsWith(name) ? Integer.parseInt(part.substring(name.length())) : 0;
    writeFrom(done, entry.sortedBy(repeatable), true, name, number, refusals);
  }

  private void writeFrom(
      int first,
      List<Change> changes,
      boolean mayPart,
      String name,
      long last,
      Consumer<String> refusals) {
    for (int done = first; done < changes.size(); ) {
      int before = done;
      done +=
          rows.write(
              changes.subList(done, changes.size()),
              mayPart,
              count ->
                  before + count < changes.size()
                      ? Map.of(partOffset, name + (before + count))
                      : ImmutableMap.<String, String>builder()
                          .putAll(written.offsetsAfter(last))
                          .put(partOffset, "")
                          .buildOrThrow(),
              refusals);
    }
  }

  private List<Change> changesOf(List<Batch> entry) {
    return new EntryChanges(entry, columns).net(key);
  }
}
