package io.sluice.engine.table;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.CircuitTables;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.log.EventLog;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.log.LogWriter;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.RunningQuery;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.storage.table.TableSnapshot;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table that Sluice keeps: its committed rows, and the log of its changes with one entry for each
 * commit. Its own lock keeps the two in step, and is held for a commit. {@code saving} comes before
 * it, and {@code showing} after, which is never held for the disk.
 */
public final class StoredTable implements LogWriter {
  /**
   * Where a reader begins: rows, and a hold on the changes after those. The reader closes both.
   *
   * @param asOf the rows are those that the entries up to this number have left
   * @param forget is run if the reader will not come or is in the catalog. Until then, or until it
   *     follows from the hold, every commit puts its changes in the journal.
   */
  public record Start(Hold hold, ViewRows rows, long asOf, Runnable forget) {}

  private final ObjectName name;
  private final String folder;
  private final Journals journals;
  private final Queries queries;
  private final Journal journal;
  private final EventLog log;
  private final TableCheckpoints checkpoints;
  private final TableHistory history;
  private final Object saving = new Object();
  private final Object showing = new Object();

  /** Those of the starts whose readers have yet to follow its log. */
  private final Set<Hold> starting = ConcurrentHashMap.newKeySet();

  private volatile TableSchema schema;
  private volatile List<ScanColumn> columns;
  private volatile TableContents contents;
  private volatile boolean hasDurableReaders;
  private volatile @Nullable SluiceException closed;

  /**
   * Whether the contents may differ from the committed rows. Guarded by {@code showing}, as those
   * are.
   */
  private boolean isEdited;

  private TableSnapshot committed;

  /** It takes over the contents, which are what its journal leads to. */
  StoredTable(
      CatalogEntry entry,
      TableContents contents,
      Journal journal,
      TableCheckpoints checkpoints,
      long knownFrom,
      Journals journals,
      Queries queries) {
    this.name = entry.name();
    this.folder = folderOf(entry);
    this.journals = journals;
    this.queries = queries;
    this.journal = journal;
    this.log = EventLog.ofStream(journals.sequence(), this);
    this.checkpoints = checkpoints;
    this.history = new TableHistory(journal, knownFrom);
    this.schema = (TableSchema) entry.definition();
    this.columns = ScanColumn.all(entry.schema());
    this.contents = contents;
    this.committed = contents.snapshot();
    log.keepIn(journal);
  }

  static String folderOf(CatalogEntry table) {
    return CircuitTables.folder(table.name().name(), table.id());
  }

  public EventLog log() {
    return log;
  }

  public Journal journal() {
    return journal;
  }

  /** Its committed rows, for the caller to close. It waits for no writer. */
  public ViewRows rows() {
    synchronized (showing) {
      requireOpen();
      return rowsOf(committed.copy());
    }
  }

  /** The first entry as of which {@link #start} can give its rows. */
  public long historyStart() {
    return history.start();
  }

  /** Its rows as of an entry, or as early as its history reaches. */
  public Start start(long afterEntry) {
    Hold hold;
    ViewRows now;
    long end;
    long asOf;
    synchronized (this) {
      now = rows();
      end = journal.head().end().after();
      try {
        hold = history.holdAfter(afterEntry);
      } catch (RuntimeException e) {
        now.close();
        throw e;
      }
      asOf = Math.max(afterEntry, hold.position().after());
      starting.add(hold);
    }
    Runnable forget = () -> starting.remove(hold);
    if (hold.position().after() >= end) {
      return new Start(hold, now, asOf, forget);
    }
    try (now;
        TableContents earlier = new TableContents(now.table(), folder, queries)) {
      history.rewind(earlier, hold.position().after(), end);
      return new Start(hold, rowsOf(earlier.snapshot()), asOf, forget);
    } catch (RuntimeException | Error e) {
      forget.run();
      hold.close();
      throw e;
    }
  }

  /** Gives a client's query its rows, and then its changes. */
  public synchronized void follow(RunningQuery reader, Pipeline.Input input) {
    ViewRows first = rows();
    reader.attach(log.follow(reader, reader.readerOf(input), null), first);
  }

  /** As {@link EventLog#follow}, from a place that {@link #start} or a checkpoint has given. */
  public synchronized LogCursor follow(RunningQuery reader, Pipeline.Input input, Hold from) {
    starting.remove(from);
    return log.follow(reader, reader.readerOf(input), from);
  }

  /** Its writers wait on the log itself. */
  @Override
  public void resume() {}

  ObjectName name() {
    return name;
  }

  TableSchema schema() {
    return schema;
  }

  TableHistory history() {
    return history;
  }

  TableContents contents() {
    return contents;
  }

  void setHasDurableReaders(boolean has) {
    hasDurableReaders = has;
  }

  /** Whether anything needs its changes. */
  boolean isFollowed() {
    return hasDurableReaders || !starting.isEmpty() || !log.cursors().isEmpty();
  }

  /** For the one writer, who ends with {@link #show} or {@link #endEdit}. */
  TableContents beginEdit() {
    synchronized (showing) {
      requireOpen();
      isEdited = true;
      return contents;
    }
  }

  /** The contents are the committed rows again. */
  void endEdit() {
    synchronized (showing) {
      isEdited = false;
    }
  }

  /** Makes the contents the committed rows. */
  void show() {
    synchronized (showing) {
      if (closed == null) {
        TableSnapshot old = committed;
        committed = contents.snapshot();
        old.close();
      }
      isEdited = false;
    }
  }

  /** Runs {@code write}, which gives the entry for its changes, while no reader can begin. */
  synchronized void append(Supplier<Entry> write) {
    requireOpen();
    var unused = log.append(write);
  }

  Arrival arrivalOf(@Nullable Batch changes) {
    return new Arrival(
        journal.clock().millis(),
        changes == null ? List.of() : columns,
        changes,
        List.of(),
        List.of(),
        TimeGate.NO_CTI,
        false,
        null);
  }

  /** Saves a new table. One that begins with no rows is taken to have had none before. */
  void saveFirst(boolean hasRows) {
    synchronized (saving) {
      if (hasRows) {
        history.beginAt(saveAnew(contents, false));
      } else {
        try (ViewRows none = rows()) {
          checkpoints.save(
              new TableCheckpoints.Saved(none.table(), journal.head().end(), 0), false);
        }
      }
    }
  }

  /** Commits the contents by saving them whole. False if a reader needs the changes instead. */
  boolean commitByCheckpoint() {
    synchronized (saving) {
      synchronized (this) {
        if (isFollowed()) {
          return false;
        }
        long entry = saveAnew(contents, false);
        journals.sequence().still(this::show);
        history.beginAt(entry);
        return true;
      }
    }
  }

  /**
   * Goes on with rows of more columns, if {@code define} gets those into the catalog. The caller
   * has the writers' turn.
   */
  void widen(CatalogEntry wider, TableContents rows, Runnable define) {
    synchronized (saving) {
      long entry = saveAnew(rows, true);
      try {
        define.run();
      } catch (RuntimeException | Error e) {
        checkpoints.forgetLast();
        throw e;
      }
      TableContents old = contents;
      synchronized (this) {
        contents = rows;
        redefine(wider);
        show();
        history.beginAt(entry);
      }
      old.close();
    }
  }

  /** Takes a definition that has its columns. */
  void redefine(CatalogEntry entry) {
    schema = (TableSchema) entry.definition();
    columns = ScanColumn.all(entry.schema());
  }

  /** Lets the rows go that the compactor has moved to segments since the last commit. */
  void refresh() {
    synchronized (showing) {
      if (!isEdited) {
        show();
      }
    }
  }

  void saveCheckpoint() {
    synchronized (saving) {
      if (closed != null || !checkpoints.isOutdated()) {
        return;
      }
      contents.noteCheckpoint();
      ViewRows rows;
      LogPosition end;
      synchronized (this) {
        rows = rows();
        end = journal.head().end();
      }
      try (rows) {
        checkpoints.save(new TableCheckpoints.Saved(rows.table(), end, history.knownFrom()), true);
      }
    }
  }

  void close(SluiceException reason) {
    synchronized (saving) {
      synchronized (this) {
        synchronized (showing) {
          closed = reason;
          committed.close();
        }
      }
      contents.close();
      checkpoints.close();
      history.close();
      journals.close(journal);
    }
    log.readers().forEach(reader -> reader.fail(reason));
  }

  /** Saves rows to which the journal does not lead. Gives the entry from which they count. */
  private long saveAnew(TableContents rows, boolean keepsLast) {
    append(() -> journal.append(arrivalOf(null), 0, Map.of(), null));
    LogPosition end = journal.head().end();
    try (TableSnapshot all = rows.snapshot()) {
      checkpoints.save(new TableCheckpoints.Saved(all, end, end.after()), keepsLast);
    }
    return end.after();
  }

  static ViewRows rowsOf(TableSnapshot rows) {
    return new ViewRows(rows, TimeGate.NO_CTI, false);
  }

  private void requireOpen() {
    SluiceException reason = closed;
    if (reason != null) {
      throw new SluiceException(reason.code(), requireNonNull(reason.getMessage()));
    }
  }
}
