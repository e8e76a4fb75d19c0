package io.sluice.engine.table;

import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.engine.api.TurnListener;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.log.SentRows;
import io.sluice.engine.subscription.Acknowledgement;
import io.sluice.planner.catalog.TableSchema;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one connection. Outside a transaction each statement commits by itself. Its
 * statements take turns, and only {@link #close} and the questions may come in between.
 */
public final class Transaction implements AutoCloseable {
  private static final long BYTES_PER_BATCH = 256;

  private record Insertion(BaseStream stream, SentRows rows) {}

  private final Tables tables;
  private final TurnListener waits;
  private final ReentrantLock running = new ReentrantLock();

  /** Held from the last look at whether it is closed until the commit is stored. */
  private final Object storing = new Object();

  private final Map<StoredTable, PendingChanges> edited = new ConcurrentHashMap<>();
  private final List<Insertion> insertions = new ArrayList<>();
  private final List<Runnable> afterCommit = new ArrayList<>();
  private final List<Acknowledgement> acknowledgements = new ArrayList<>();
  private final AtomicLong bytes = new AtomicLong();
  private volatile boolean autoCommit = true;
  private volatile boolean begun;
  private volatile boolean hasTurn;
  private volatile boolean hasDeferred;
  private volatile boolean closed;

  Transaction(Tables tables, TurnListener waits) {
    this.waits = waits;
    this.tables = tables;
  }

  static long bytesOf(Rows rows) {
    return BYTES_PER_BATCH + (long) Long.BYTES * rows.size() + rows.estimateBytes();
  }

  /** Whether writes wait for a commit. */
  public boolean isOpen() {
    return begun || !autoCommit;
  }

  /** Whether it has been begun by a statement, or has writes that a rollback would discard. */
  public boolean isUnderWay() {
    return begun || (!autoCommit && (hasTurn || bytes.get() > 0 || hasDeferred));
  }

  /** Whether other writers of tables wait for it. */
  public boolean holdsTables() {
    return hasTurn;
  }

  /** A change of the mode commits. */
  public void setAutoCommit(boolean on) {
    if (on != autoCommit) {
      commit();
      autoCommit = on;
    }
  }

  /** Opens a transaction, whatever the mode, unless one is open. */
  public void begin() {
    begun = true;
  }

  /** Does the work of a statement, all or nothing. Within another it is a part of that. */
  public <T> T statement(Supplier<T> work) {
    return running.isHeldByCurrentThread()
        ? work.get()
        : alone(
            () -> {
              T result = attempt(work);
              if (!isOpen()) {
                store();
              }
              return result;
            });
  }

  /** If it fails, the transaction is rolled back, unless the error says otherwise. */
  public void commit() {
    var unused =
        alone(
            () -> {
              begun = false;
              store();
              return true;
            });
  }

  public void rollback() {
    var unused =
        alone(
            () -> {
              begun = false;
              discard();
              return true;
            });
  }

  /** Commits, and then runs an action that changes what tables are, with the writers' turn. */
  public void redefine(Runnable action) {
    commit();
    var unused =
        alone(
            () -> {
              lock();
              try {
                action.run();
                return true;
              } finally {
                discard();
              }
            });
  }

  /** Takes the turn of the one writer of tables, until the transaction ends. Within a statement. */
  public void lock() {
    if (!hasTurn) {
      tables.turn.takeTurn(waits, this::requireOpen);
      hasTurn = true;
    }
  }

  /** The statement's one edit of a table. It may wait for the turn. */
  public TableEdit edit(CatalogEntry entry) {
    return pending(entry).edit(tables, more -> fits(more, entry));
  }

  /** As the other, for a writer that counts the bytes of its changes and so bounds them itself. */
  TableEdit edit(CatalogEntry entry, AtomicLong held) {
    return pending(entry).edit(tables, more -> held.addAndGet(more) > 0);
  }

  /** Stores with a table's changes how far their writer has come. */
  void note(CatalogEntry table, Map<String, String> offsets) {
    pending(table).offsets.putAll(offsets);
  }

  /** A table's rows with its own changes, for the caller to close. */
  public ViewRows rowsOf(CatalogEntry entry) {
    StoredTable table = tables.get(entry);
    PendingChanges own = edited.get(table);
    return own == null ? table.rows() : own.rows();
  }

  /**
   * Feeds a memory stream rows of its declared columns, at once unless a transaction or a {@link
   * #statement} is open.
   */
  public void insert(BaseStream stream, SentRows rows) {
    if (defersEvents()) {
      keep(stream, rows);
    } else {
      tables.writesOf(stream).insert(rows);
    }
  }

  /** As the other, for a schemaless stream. */
  public void insert(BaseStream stream, List<Message> documents) {
    if (documents.stream().anyMatch(stream.binding()::hasReceived)) {
      // Raw payloads are no rows until they are decoded, and come as a source's would.
      whenCommitted(() -> tables.writesOf(stream).insert(stream, documents));
    } else if (defersEvents()) {
      List<List<String>> texts =
          documents.stream()
              .map(each -> List.of(new String(each.payload(), StandardCharsets.UTF_8)))
              .toList();
      List<List<?>> metadata =
          stream.binding().isReplaced()
              ? documents.stream().<List<?>>map(Message::metadata).toList()
              : List.of();
      keep(stream, new SentRows(Rows.of(stream.schema().storedColumns(), texts), null, metadata));
    } else {
      tables.writesOf(stream).insert(stream, documents);
    }
  }

  /** Runs an action once the transaction has been committed, or now if none is open. */
  public void whenCommitted(Runnable action) {
    var unused =
        statement(
            () -> {
              hasDeferred = true;
              return afterCommit.add(action);
            });
  }

  /** Stores an acknowledgement with the transaction's writes, or now if none is open. */
  public void acknowledge(Acknowledgement acknowledgement) {
    var unused =
        statement(
            () -> {
              if (isLarge()) {
                throw tables.memory.tooLarge();
              }
              hasDeferred = true;
              return acknowledgements.add(acknowledgement);
            });
  }

  /** Rolls back, now or when the statement ends that is running. It does not wait. */
  @Override
  public void close() {
    closed = true;
    discardIfIdle();
  }

  /** As {@link #close}, and returns only once nothing more of it can be committed. */
  void closeAfterCommit() {
    synchronized (storing) {
      closed = true;
    }
    discardIfIdle();
  }

  private boolean defersEvents() {
    return isOpen() || running.isHeldByCurrentThread();
  }

  private void keep(BaseStream stream, SentRows rows) {
    var unused =
        statement(
            () -> {
              // An end edge may belong to a start that only this transaction has.
              if (!stream.hasEdges()) {
                tables.writesOf(stream).check(stream, rows);
              }
              var unusedAsItThrows = fits(bytesOf(rows.rows()), null);
              return rows.rows().size() > 0 && insertions.add(new Insertion(stream, rows));
            });
  }

  private PendingChanges pending(CatalogEntry entry) {
    lock();
    StoredTable table = tables.get(entry);
    if (!table.schema().fields().equals(((TableSchema) entry.definition()).fields())) {
      throw new SluiceException(
          ErrorCode.STREAM_DROPPED,
          "The " + entry.name() + " was altered meanwhile; run the statement again");
    }
    return edited.computeIfAbsent(table, PendingChanges::new);
  }

  /**
   * Counts changes that are to be held until the commit. False if they are too many, and the table
   * can be committed without them; throws if it cannot.
   */
  private boolean fits(long more, @Nullable CatalogEntry entry) {
    if (!isLarge() && tables.memory.reserve(bytes.get(), more)) {
      bytes.addAndGet(more);
      return true;
    }
    StoredTable table = entry == null ? null : tables.get(entry);
    if (table == null
        || !insertions.isEmpty()
        || !acknowledgements.isEmpty()
        || edited.values().stream()
            .anyMatch(other -> !other.table.equals(table) && !other.isEmpty())
        || table.isFollowed()) {
      throw tables.memory.tooLarge();
    }
    return false;
  }

  private boolean isLarge() {
    return edited.values().stream().anyMatch(PendingChanges::isLarge);
  }

  private <T> T alone(Supplier<T> work) {
    running.lock();
    try {
      requireOpen();
      return work.get();
    } finally {
      running.unlock();
      if (closed) {
        discardIfIdle();
      }
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new SluiceException(
          ErrorCode.CONNECTION_LOST,
          "The connection is closed, and its transaction was rolled back");
    }
  }

  private <T> T attempt(Supplier<T> work) {
    int inserted = insertions.size();
    int actions = afterCommit.size();
    int acknowledged = acknowledgements.size();
    long held = bytes.get();
    boolean hadTurn = hasTurn;
    boolean succeeded = false;
    try {
      T result = work.get();
      edited.values().forEach(PendingChanges::finishStatement);
      succeeded = true;
      return result;
    } finally {
      for (PendingChanges pending : edited.values()) {
        pending.endStatement(succeeded);
      }
      if (!succeeded) {
        insertions.subList(inserted, insertions.size()).clear();
        afterCommit.subList(actions, afterCommit.size()).clear();
        acknowledgements.subList(acknowledged, acknowledgements.size()).clear();
        tables.memory.release(bytes.getAndSet(held) - held);
        if (!hadTurn) {
          giveUpTables();
        }
      }
    }
  }

  private void store() {
    List<PendingChanges> changed =
        edited.values().stream().filter(pending -> !pending.isEmpty()).toList();
    List<Runnable> actions = List.copyOf(afterCommit);
    List<Acknowledgement> due = Acknowledgement.highest(acknowledgements);
    Runnable stored = () -> changed.forEach(pending -> edited.remove(pending.table));
    Map<BaseStream, SentRows> events;
    try {
      synchronized (storing) {
        requireOpen();
        events = events();
        if (!isLarge()) {
          tables.committer().commit(changed, events, due, stored);
        } else if (changed.size() == 1 && changed.get(0).table.commitByCheckpoint()) {
          stored.run();
        } else {
          throw tables.memory.tooLarge();
        }
      }
    } finally {
      discard();
    }
    actions.forEach(Runnable::run);
    // Those that had no write to join.
    due.forEach(Acknowledgement::store);
    awaitReaders(changed, events.keySet());
  }

  /** The wait comes after the commit, as those readers may be waiting for the turn. */
  private void awaitReaders(List<PendingChanges> changed, Set<BaseStream> streams) {
    try {
      changed.forEach(pending -> tables.afterCommit(pending.table));
      streams.forEach(stream -> tables.writesOf(stream).awaitRoom());
    } catch (SluiceException | Computation.Stopped cancelled) {
      // It is too late for the statement to fail.
    }
  }

  /** All of a stream's are one entry. */
  private Map<BaseStream, SentRows> events() {
    Map<BaseStream, List<SentRows>> byStream = new LinkedHashMap<>();
    for (Insertion each : insertions) {
      byStream
          .computeIfAbsent(tables.stillDefined(each.stream), unused -> new ArrayList<>())
          .add(each.rows);
    }
    Map<BaseStream, SentRows> events = new LinkedHashMap<>();
    byStream.forEach(
        (stream, parts) ->
            events.put(stream, SentRows.concat(stream.schema().storedColumns(), parts)));
    return events;
  }

  private void discardIfIdle() {
    if (!running.isHeldByCurrentThread() && running.tryLock()) {
      try {
        discard();
      } finally {
        running.unlock();
      }
    }
  }

  private void discard() {
    insertions.clear();
    afterCommit.clear();
    acknowledgements.clear();
    hasDeferred = false;
    tables.memory.release(bytes.getAndSet(0));
    giveUpTables();
  }

  private void giveUpTables() {
    try {
      edited.values().forEach(PendingChanges::rollBack);
    } finally {
      edited.clear();
      if (hasTurn) {
        hasTurn = false;
        tables.turn.endTurn();
      }
    }
  }
}
