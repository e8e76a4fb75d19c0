package io.sluice.engine.journal;

import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.storage.Storage;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** All journals of an engine, and the limit on the memory that they hold. */
public final class Journals {

  private final Storage storage;
  private final Settings settings;
  private final WallClock clock;
  private final long maxBytes;
  private final Sequence sequence;
  private final Map<String, Journal> open = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();
  private boolean trims = true;

  public Journals(Storage storage, Settings settings, WallClock clock) {
    this.clock = clock;
    this.storage = storage;
    this.settings = settings;
    this.maxBytes = settings.number(Setting.MAX_HISTORY_SIZE);
    this.sequence = new Sequence(storage.lastNumber());
  }

  public Sequence sequence() {
    return sequence;
  }

  public WallClock clock() {
    return clock;
  }

  public Storage storage() {
    return storage;
  }

  /**
   * Opens the stored journal of that name if it is wanted and there; else a new one in memory.
   *
   * @param owner the stream or view that errors name
   */
  public Journal open(String name, String owner, Retention retention, boolean wantsStored) {
    Journal journal = new Journal(this, name, owner, retention);
    if (wantsStored && storage.isDurable()) {
      journal.load();
    }
    find(name).ifPresent(this::close);
    open.put(name, journal);
    return journal;
  }

  public Optional<Journal> find(String name) {
    return Optional.ofNullable(open.get(name));
  }

  /** Stops counting and trimming a journal that nothing is appended to any more. */
  public void close(Journal journal) {
    if (open.remove(journal.name(), journal)) {
      journal.close();
      addBytes(-journal.bytesInMemory());
    }
  }

  /** Deletes the stored journals whose names are not wanted. */
  public void deleteUnless(Predicate<String> wanted) {
    storage.logNames().stream().filter(wanted.negate()).forEach(storage::deleteLog);
  }

  /** One that fails keeps no other from being trimmed. */
  public synchronized void trim() {
    if (!trims) {
      return;
    }
    SluiceException failure = null;
    for (Journal journal : open.values()) {
      try {
        journal.trim();
      } catch (SluiceException e) {
        failure = e;
      }
    }
    storage.maintain();
    if (failure != null) {
      throw failure;
    }
  }

  /** Returns once {@link #trim} deletes nothing any more. */
  public synchronized void stopTrimming() {
    trims = false;
  }

  public String describeLimit() {
    return settings.describe(Setting.MAX_HISTORY_SIZE);
  }

  void addBytes(long change) {
    bytes.addAndGet(change);
  }

  boolean areHalfFull() {
    return bytes.get() > maxBytes / 2;
  }

  /** The largest journal gives up its oldest events. */
  void fitInMemory() {
    boolean shed = true;
    while (shed && bytes.get() > maxBytes) {
      shed =
          open.values().stream()
              .max(Comparator.comparingLong(Journal::bytesInMemory))
              .map(Journal::shed)
              .orElse(false);
    }
  }
}
