package io.sluice.storage.wal;

import com.google.common.collect.Maps;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.storage.Log;
import io.sluice.storage.LogRecord;
import io.sluice.storage.LogSegment;
import io.sluice.storage.RecordCodec;
import io.sluice.storage.disk.Disk;
import io.sluice.storage.segment.SegmentStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The logs of a data directory, and their compaction. One thread at a time compacts: mostly a
 * background one, but a writer when that has fallen behind. {@code compacting} comes before every
 * other lock.
 */
public final class StoredLogs {
  private static final Logger LOG = LoggerFactory.getLogger(StoredLogs.class);

  /** From this much in the fresh records of all logs the largest is flushed. */
  private static final long CROWDED_BYTES = 2 * LogSegment.FULL_BYTES;

  /** From this much writers wait. */
  private static final long MOST_BYTES = 3 * LogSegment.FULL_BYTES;

  /** So many are flushed within a second, as a query reads all fresh events. */
  private static final long WORTH_A_SEGMENT = 2048;

  /** The write-ahead log is written anew once it is so many times what is needed, and this more. */
  private static final int WAL_GROWTH = 4;

  private static final long WAL_SLACK = 1 << 20;

  private final Disk disk;
  private final Manifest manifest;
  private final SegmentStore segments;
  private final WriteAheadLog wal;
  private final Map<String, StoredLog<?>> logs = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();
  private final AtomicLong freshBytes = new AtomicLong();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ReentrantLock compacting = new ReentrantLock(true);

  /** Backups that are copying the write-ahead log. */
  private final AtomicInteger copying = new AtomicInteger();

  private volatile Executor background = task -> {};

  /** Then only {@link #maintain} tries again, and a writer that must. */
  private volatile boolean failing;

  private boolean closed;

  public StoredLogs(Disk disk, Manifest manifest, SegmentStore segments) {
    this.disk = disk;
    this.manifest = manifest;
    this.segments = segments;
    this.wal = new WriteAheadLog(disk);
  }

  /** Whether a disk has events or rows. */
  public static boolean hasData(Disk disk) throws IOException {
    for (long number : WalFile.numbers(disk)) {
      if (disk.size(WalFile.name(number)) > 0) {
        return true;
      }
    }
    return !SegmentStore.files(disk).isEmpty();
  }

  /** Begins an empty write-ahead log in place of any other. */
  public void create() throws IOException {
    for (long number : WalFile.numbers(disk)) {
      disk.delete(WalFile.name(number));
    }
    disk.create(WalFile.name(1), new byte[0]);
    manifest.setFirstWalFile(1);
  }

  public void recover() throws IOException {
    Map<Long, StoredLog<?>> byId = new HashMap<>();
    for (Manifest.Row row : manifest.logs()) {
      // With a head that no codec takes and no commit replaces, it fails only those who use it.
      LogState state =
          row.state()
              .orElseGet(
                  () ->
                      new LogState(
                          row.id(),
                          Long.MAX_VALUE,
                          0,
                          Log.Trim.NONE,
                          Optional.of(Log.Trim.NONE.note()),
                          Optional.empty()));
      StoredLog<?> log = new StoredLog<>(row.name(), state, this);
      logs.put(row.name(), log);
      byId.put(row.id(), log);
      lastId.accumulateAndGet(row.id(), Math::max);
    }
    Map<Long, Long> pins = new HashMap<>();
    wal.recover(
        manifest.firstWalFile(),
        (record, file) -> {
          StateReader rest = new StateReader(record);
          LogState state = LogState.read(rest);
          lastId.accumulateAndGet(state.id(), Math::max);
          StoredLog<?> log = byId.get(state.id());
          if (log != null && log.replay(state, rest)) {
            pins.putIfAbsent(state.id(), file);
          }
        });
    pins.forEach(wal::pin);
  }

  /** Until then only writers compact. */
  public void compactOn(Executor executor) {
    background = executor;
  }

  @SuppressWarnings("unchecked") // One name has one kind of record.
  public <E extends LogRecord> Log<E> open(String name, RecordCodec<E> codec) {
    StoredLog<E> log =
        (StoredLog<E>)
            logs.computeIfAbsent(
                name,
                unused -> new StoredLog<>(name, LogState.empty(lastId.incrementAndGet()), this));
    if (log.isEmpty()) {
      // It has nothing to compact, and the caller may be in a transaction that compaction waits
      // for.
      log.attach(codec);
    } else {
      exclusively(() -> log.attach(codec));
    }
    return log;
  }

  /** The records are one frame of the write-ahead log, so a crash leaves all or none. */
  public <E extends LogRecord> void appendTogether(List<Log.Append<E>> appends) {
    appendFrom(appends.iterator(), new LinkedHashMap<>());
    appends.forEach(each -> appended((StoredLog<?>) each.log()));
  }

  private <E extends LogRecord> void appendFrom(
      Iterator<Log.Append<E>> rest, Map<Long, byte[]> frame) {
    if (rest.hasNext()) {
      Log.Append<E> next = rest.next();
      ((StoredLog<E>) next.log()).append(next, frame, () -> appendFrom(rest, frame));
    } else if (!frame.isEmpty()) {
      wal.commit(frame);
    }
  }

  public List<String> names() {
    return List.copyOf(Maps.filterValues(logs, log -> log.head().isPresent()).keySet());
  }

  public void delete(String name) {
    StoredLog<?> log = logs.get(name);
    if (log != null) {
      exclusively(log::delete);
      logs.remove(name);
    }
  }

  public long trimmed(String name) {
    StoredLog<?> log = logs.get(name);
    return log == null ? 0 : log.trimmed().through();
  }

  public long lastNumber() {
    return logs.values().stream().mapToLong(log -> log.state().lastNumber()).max().orElse(0);
  }

  public void maintain() {
    compact(log -> log.isFull() || log.freshEvents() >= WORTH_A_SEGMENT, false);
    logs.values().forEach(StoredLog::commitTrim);
  }

  /** Moves all events into segments. */
  public void flush() {
    compact(log -> log.freshEvents() > 0, true);
  }

  /**
   * Runs an action that copies the manifest, while that cannot change, and then copies the
   * write-ahead log that goes with it.
   *
   * @param whileStill runs its argument at a moment when its copy of the manifest is current
   */
  public void copyWal(Disk target, Consumer<Runnable> whileStill) throws IOException {
    NavigableMap<Long, Long> files = new TreeMap<>();
    exclusively(copying::incrementAndGet);
    try {
      whileStill.accept(() -> files.putAll(wal.files()));
      for (Map.Entry<Long, Long> file : files.entrySet()) {
        byte[] frames = new byte[Math.toIntExact(file.getValue())];
        disk.read(WalFile.name(file.getKey()), 0, frames, frames.length);
        target.create(WalFile.name(file.getKey()), frames);
      }
    } finally {
      copying.decrementAndGet();
    }
  }

  /** Returns once nothing more is written. */
  public void close() {
    exclusively(() -> closed = true);
    wal.close();
  }

  Manifest manifest() {
    return manifest;
  }

  SegmentStore segments() {
    return segments;
  }

  WriteAheadLog wal() {
    return wal;
  }

  void addFreshBytes(long change) {
    freshBytes.addAndGet(change);
  }

  private void appended(StoredLog<?> log) {
    if ((log.isFull() || freshBytes.get() > CROWDED_BYTES)
        && !failing
        && !scheduled.getAndSet(true)) {
      background.execute(
          () -> {
            scheduled.set(false);
            compact(StoredLog::isFull, false);
          });
    }
  }

  void makeRoom() {
    if (freshBytes.get() > MOST_BYTES) {
      exclusively(
          () -> {
            flushLargest(MOST_BYTES);
            releaseWal(false);
          });
    }
  }

  /** A merge that fails leaves more segments, which must not keep a log from being flushed. */
  void unlessDamaged(Runnable merge) {
    try {
      merge.run();
    } catch (SluiceException e) {
      LOG.warn("Small segments stay as they are: {}", e.getMessage());
    }
  }

  private void compact(Predicate<StoredLog<?>> isDue, boolean wholeWal) {
    List<Runnable> steps = new ArrayList<>();
    // Space is given back first, as the disk may be full.
    logs.values().forEach(log -> steps.add(log::dropTrimmedSegments));
    for (StoredLog<?> log : logs.values()) {
      steps.add(
          () -> {
            if (isDue.test(log)) {
              log.flush();
            }
          });
    }
    steps.add(() -> flushLargest(CROWDED_BYTES));
    steps.add(() -> releaseWal(wholeWal));
    Throwable failure = null;
    for (Runnable step : steps) {
      try {
        exclusively(step);
      } catch (RuntimeException | OutOfMemoryError e) {
        failure = e;
      }
    }
    if (failure != null && !failing) {
      LOG.warn("Journals cannot be compacted for now: {}", failure.getMessage());
    }
    failing = failure != null;
  }

  private void flushLargest(long mostBytes) {
    for (int left = logs.size(); left > 0 && freshBytes.get() > mostBytes; left--) {
      Collections.max(logs.values(), Comparator.comparingLong(StoredLog::freshBytes)).flush();
    }
  }

  /** Deletes the files that no log needs, after it has moved what few records hold up many. */
  private void releaseWal(boolean whole) {
    NavigableMap<Long, Long> files = wal.files();
    long bytes = files.tailMap(wal.firstNeeded()).values().stream().mapToLong(size -> size).sum();
    if (copying.get() > 0) {
      return;
    }
    if (whole
        || (bytes > WAL_SLACK
            && bytes
                > WAL_SLACK
                    + WAL_GROWTH * logs.values().stream().mapToLong(StoredLog::walBytes).sum())) {
      long last = wal.roll(1);
      logs.values().forEach(log -> log.moveTo(last));
    }
    long first = wal.firstNeeded();
    if (first > files.firstKey()) {
      manifest.setFirstWalFile(first);
      wal.deleteBefore(first);
    }
  }

  private void exclusively(Runnable work) {
    compacting.lock();
    try {
      if (!closed) {
        work.run();
      }
    } finally {
      compacting.unlock();
    }
  }
}
