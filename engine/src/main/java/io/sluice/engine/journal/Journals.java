package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.store.JournalTable;
import io.sluice.engine.store.Store;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All logs of an engine, and the limit on the memory that they hold. */
public final class Journals {
  private final @Nullable JournalTable table;
  private final Settings settings;
  private final long maxBytes;
  private final Sequence sequence;
  private final Map<String, Journal> logs = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();

  public Journals(Optional<Store> store, Settings settings) {
    this.table = store.map(JournalTable::new).orElse(null);
    this.settings = settings;
    this.maxBytes = settings.number(Setting.MAX_HISTORY_SIZE);
    this.sequence = new Sequence(table == null ? 0 : table.lastNumber());
  }

  public Sequence sequence() {
    return sequence;
  }

  /**
   * Opens the stored journal of that name if it is wanted and there; else a new log in memory.
   *
   * @param stream the name for errors
   */
  public Journal open(String name, String stream, Retention retention, boolean journalled) {
    Optional<JournalTable.Saved> saved =
        journalled && table != null ? table.load(name) : Optional.empty();
    Journal log =
        saved
            .map(found -> new Journal(this, name, stream, retention, requireNonNull(table), found))
            .orElseGet(() -> new Journal(this, name, stream, retention));
    logs.put(name, log);
    return log;
  }

  /** Stops counting and trimming a log that nothing is appended to any more. */
  public void close(Journal log) {
    if (logs.remove(log.name(), log)) {

      addBytes(-log.bytesInMemory());
    }
  }

  /** Deletes the stored journals whose names are not wanted. */
  public void deleteUnless(Predicate<String> wanted) {
    if (table != null) {
      table.names().stream().filter(wanted.negate()).forEach(table::delete);
    }
  }

  public void trim() {
    logs.values().forEach(Journal::trim);
  }

  public boolean canStore() {
    return table != null;
  }

  public String describeLimit() {
    return settings.describe(Setting.MAX_HISTORY_SIZE);
  }

  @Nullable JournalTable table() {
    return table;
  }

  void addBytes(long change) {
    bytes.addAndGet(change);
  }

  boolean areHalfFull() {
    return bytes.get() > maxBytes / 2;
  }

  /** The largest log gives up its oldest events. */
  void fitInMemory() {
    boolean shed = true;
    while (shed && bytes.get() > maxBytes) {
      shed =
          logs.values().stream()
              .max(Comparator.comparingLong(Journal::bytesInMemory))
              .map(Journal::shed)
              .orElse(false);
    }
  }
}
