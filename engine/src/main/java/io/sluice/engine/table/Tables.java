package io.sluice.engine.table;

import com.google.common.collect.Maps;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.TurnListener;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.ingest.StreamWrites;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.query.Queries;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.planner.Planner;
import io.sluice.planner.TableValues;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.storage.table.TableSnapshot;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stored tables of an engine, kept in step with its catalog. */
public final class Tables implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Tables.class);

  final WriterTurn turn;
  final TransactionMemory memory;

  private final Settings settings;
  private final Planner planner;
  private final Ingest ingest;
  private final Journals journals;
  private final Queries queries;
  private final Supplier<Catalog> catalog;
  private final Committer committer;
  private final HistoryTrimmer trimmer;
  private final Map<Long, StoredTable> open = new ConcurrentHashMap<>();

  /** By the ids of their standing queries. */
  private final Map<Long, ResultWriter> writers = new ConcurrentHashMap<>();

  /** Why tables could not be opened. */
  private final Map<Long, SluiceException> faults = new ConcurrentHashMap<>();

  public Tables(
      Settings settings,
      Planner planner,
      Ingest ingest,
      Queries queries,
      Supplier<Catalog> catalog) {
    this.settings = settings;
    this.turn = new WriterTurn(settings);
    this.memory = new TransactionMemory(settings);
    this.trimmer = new HistoryTrimmer(ingest.journals(), catalog);
    this.planner = planner;
    this.ingest = ingest;
    this.journals = ingest.journals();
    this.queries = queries;
    this.catalog = catalog;
    this.committer = new Committer(ingest);
  }

  public Transaction newTransaction(TurnListener waits) {
    return new Transaction(this, waits);
  }

  /** Throws if the table has been dropped, or cannot be opened. */
  public StoredTable get(CatalogEntry entry) {
    StoredTable table = open.get(entry.id());
    if (table == null) {
      SluiceException fault = faults.get(entry.id());
      throw fault == null
          ? new SluiceException(ErrorCode.STREAM_DROPPED, "The " + entry.name() + " was dropped")
          : new SluiceException(
              ErrorCode.STORAGE_FAILED,
              "The rows of the %s cannot be read: %s. Mend that and restart, restore the data directory from a backup, or drop the table"
                  .formatted(entry.name(), fault.getMessage()),
              fault);
    }
    return table;
  }

  /**
   * For a standing query whose columns go to these of the table. When this returns, the query's
   * earlier writer commits nothing more, though it may have been waiting for the turn.
   */
  public ResultWriter writerTo(
      CatalogEntry table, long query, List<Field> given, List<Field> written) {
    ResultWriter writer =
        new ResultWriter(
            this,
            table,
            new TableValues(planner, (TableSchema) table.definition()),
            given,
            written);
    Optional.ofNullable(writers.put(query, writer)).ifPresent(ResultWriter::close);
    return writer;
  }

  /** About how many rows a table has. */
  public long rowCount(CatalogEntry entry) {
    try (ViewRows rows = get(entry).rows()) {
      return rows.size();
    }
  }

  /** Makes the rows of a table that is yet to be in the catalog, or to have these columns there. */
  public Draft draft(String name, TableSchema schema, Consumer<TableEdit> fill) {
    TableContents rows = newContents(name, schema.fields(), schema.keyColumns());
    TableEdit edit = new TableEdit(name, schema, rows, this, (changes, removals) -> false);
    try {
      fill.accept(edit);
      edit.finish();
      return new Draft(rows, edit.hasChanged());
    } catch (RuntimeException | Error e) {
      edit.close();
      rows.close();
      throw e;
    }
  }

  /** A draft with the rows of a table, which get the DEFAULTs of its further columns. */
  public Draft widened(CatalogEntry table, TableSchema wider, long now) {
    TableValues values = new TableValues(planner, wider);
    List<Field> fields = table.schema().columns();
    List<Integer> columns = IntStream.range(0, fields.size()).boxed().toList();
    try (ViewRows rows = get(table).rows()) {
      return draft(
          table.name().name(),
          wider,
          edit ->
              TableContents.read(
                  rows.table(), some -> edit.add(values.complete(some, fields, columns, now))));
    }
  }

  /**
   * Ends the commits that a crash has cut short. Called once the memory streams are being opened.
   */
  public void recover(Catalog stored) {
    committer.recover(stored);
    settle();
  }

  /** Called before the catalog is shown, and before its views and standing queries start. */
  public void update(Catalog now) {
    removeUnless(writers, now, (id, writer) -> writer.close());
    for (CatalogEntry entry : now.list(ObjectKind.TABLE)) {
      if (entry.definition() instanceof TableSchema && !faults.containsKey(entry.id())) {
        StoredTable table = open.containsKey(entry.id()) ? get(entry) : load(entry);
        if (table != null) {
          table.redefine(entry);
          table.setHasDurableReaders(now.readByDurables().contains(entry.name()));
        }
      }
    }
  }

  /** Closes those that the catalog no longer has. */
  public void prune(Catalog now) {
    removeUnless(
        faults, now, (id, fault) -> journals.find(id.toString()).ifPresent(journals::close));
    removeUnless(open, now, (id, table) -> table.close(Queries.gone(table.name(), now)));
  }

  /** Called about once a second. */
  public void maintain() {
    settle();
    open.values().forEach(StoredTable::refresh);
    unlessDamaged(() -> trimmer.trim(open.values()));
  }

  public void saveCheckpoints() {
    open.values().forEach(table -> unlessDamaged(table::saveCheckpoint));
  }

  @Override
  public void close() {
    saveCheckpoints();
    open.values()
        .forEach(
            table ->
                table.close(
                    new SluiceException(ErrorCode.CONNECTION_LOST, "The engine is stopping")));
  }

  Committer committer() {
    return committer;
  }

  StreamWrites writesOf(BaseStream stream) {
    return ingest.live(stream).writes();
  }

  /** The stream as it is defined now. Throws if that no longer takes the events of this one. */
  BaseStream stillDefined(BaseStream stream) {
    return catalog
        .get()
        .find(ObjectName.stream(stream.name()))
        .map(CatalogEntry::definition)
        .filter(
            now ->
                now instanceof BaseStream base
                    && base.id() == stream.id()
                    && base.continues(stream))
        .map(BaseStream.class::cast)
        .orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.STREAM_DROPPED,
                    "The transaction was rolled back, as the stream '"
                        + stream.name()
                        + "' was dropped or replaced meanwhile"));
  }

  TableContents newContents(String folder, List<Field> fields, List<Integer> key) {
    try (TableSnapshot none = TableContents.empty(fields, key)) {
      return new TableContents(none, folder, queries);
    }
  }

  /** Throws if these rows and the tables' are in the heap, and take too much of it. */
  void requireRoom(TableContents growing) {
    if (!journals.storage().isDurable()
        && Stream.concat(Stream.of(growing), open.values().stream().map(StoredTable::contents))
                .distinct()
                .mapToLong(TableContents::bytes)
                .sum()
            > settings.number(Setting.MAX_QUERY_STATE)) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "With no data directory the tables are in the heap, where together they would outgrow %s; run with a data directory"
              .formatted(settings.describe(Setting.MAX_QUERY_STATE)));
    }
  }

  /** Waits for the table's readers. Its history must not crowd out that of streams. */
  void afterCommit(StoredTable table) {
    if (table.journal().isShortOfMemory()) {
      table.history().releaseThrough(Long.MAX_VALUE);
    }
    table.log().awaitRoom();
  }

  private @Nullable StoredTable load(CatalogEntry entry) {
    TableContents rows = null;
    try {
      Journal journal = openJournal(entry);
      // If it cannot be opened, this keeps the journal whole.
      Hold all = journal.holdAll();
      TableCheckpoints checkpoints = checkpointsOf(entry, journal);
      TableCheckpoints.Saved saved =
          checkpoints.recover(((TableSchema) entry.definition()).fields());
      try (TableSnapshot first = saved.rows()) {
        rows = new TableContents(first, StoredTable.folderOf(entry), queries);
      }
      long event = saved.position().event();
      for (Iterator<Entry> later = journal.entriesAfter(saved.position().after()).iterator();
          later.hasNext(); ) {
        Entry next = later.next();
        journal.checkNoGap(event, next);
        event = next.endEvent();
        Batch changes = next.arrival().batch();
        if (changes != null) {
          rows.apply(changes, false);
        }
      }
      StoredTable table =
          new StoredTable(entry, rows, journal, checkpoints, saved.knownFrom(), journals, queries);
      open.put(entry.id(), table);
      all.close();
      return table;
    } catch (SluiceException e) {
      Optional.ofNullable(rows).ifPresent(TableContents::close);
      LOG.error("The rows of the {} cannot be read: {}", entry.name(), e.getMessage());
      faults.put(entry.id(), e);
      return null;
    }
  }

  private Journal openJournal(CatalogEntry entry) {
    return journals.open(String.valueOf(entry.id()), entry.name().name(), Retention.NONE, true);
  }

  private TableCheckpoints checkpointsOf(CatalogEntry entry, Journal journal) {
    return new TableCheckpoints(
        journals.storage(), entry.id(), StoredTable.folderOf(entry), journal);
  }

  private void settle() {
    unlessDamaged(committer::settle);
  }

  private static <T> void removeUnless(Map<Long, T> byId, Catalog now, BiConsumer<Long, T> close) {
    Map<Long, T> gone = Maps.filterKeys(byId, id -> !now.ids().contains(id));
    gone.forEach(close);
    gone.clear();
  }

  /** For upkeep, which is tried again. */
  private static void unlessDamaged(Runnable upkeep) {
    try {
      upkeep.run();
    } catch (SluiceException e) {
      LOG.warn("The upkeep of tables is put off: {}", e.getMessage());
    }
  }

  /**
   * Rows that become a table's when the catalog takes its definition. Otherwise closing frees them.
   */
  public final class Draft implements AutoCloseable {
    private final TableContents rows;
    private final boolean hasRows;
    private boolean isTaken;

    private Draft(TableContents rows, boolean hasRows) {
      this.rows = rows;
      this.hasRows = hasRows;
    }

    /** Stores the rows as those of the entry, and has {@code define} store that in the catalog. */
    public void store(CatalogEntry entry, Runnable define) {
      StoredTable existing = open.get(entry.id());
      if (existing != null) {
        existing.widen(entry, rows, define);
      } else {
        Journal journal = openJournal(entry);
        journal.store(null);
        StoredTable table =
            new StoredTable(
                entry, rows, journal, checkpointsOf(entry, journal), 0, journals, queries);
        try {
          table.saveFirst(hasRows);
          define.run();
        } catch (RuntimeException | Error e) {
          table.close(
              new SluiceException(
                  ErrorCode.STREAM_DROPPED, "The " + entry.name() + " was not created"));
          throw e;
        }
        open.put(entry.id(), table);
      }
      isTaken = true;
    }

    @Override
    public void close() {
      if (!isTaken) {
        rows.close();
      }
    }
  }
}
