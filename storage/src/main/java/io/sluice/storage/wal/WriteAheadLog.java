package io.sluice.storage.wal;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.disk.Disk;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files to which all logs append. One write takes the records of all who wait. It is read only
 * when the directory is opened. Its own lock is held for a write, and guards all but the queue.
 */
final class WriteAheadLog {
  private static final Logger LOG = LoggerFactory.getLogger(WriteAheadLog.class);
  private static final long FULL_FILE = 16 << 20;

  /** A file grows by this much at a time, since a write that makes it longer costs two. */
  private static final int GROWTH = 32 << 10;

  /** The last record of a file that another follows, so that a missing one is noticed. */
  private static final byte[] NEXT_FILE = {};

  private static final class Commit {
    final Map<Long, byte[]> records;
    boolean done;
    @Nullable Throwable failure;

    Commit(Map<Long, byte[]> records) {
      this.records = records;
    }
  }

  private final Disk disk;
  private final Queue<Commit> waiting = new ConcurrentLinkedQueue<>();

  /** For each log the oldest file that it needs. */
  private final Map<Long, Long> pins = new HashMap<>();

  /** Where the frames of each file end. The last is written to. */
  private final NavigableMap<Long, Long> ends = new TreeMap<>();

  private long allocated;

  /** Whether a part of a commit that failed may follow the frames. */
  private boolean torn;

  private boolean closed;

  WriteAheadLog(Disk disk) {
    this.disk = disk;
  }

  /** Gives each record with the number of its file. */
  synchronized void recover(long first, ObjLongConsumer<byte[]> records) throws IOException {
    NavigableSet<Long> files = WalFile.numbers(disk);
    AtomicBoolean goesOn = new AtomicBoolean(true);
    for (long next = first; goesOn.getAndSet(false); next++) {
      long number = next;
      if (!files.remove(number)) {
        throw new SluiceException(
            ErrorCode.STORAGE_FAILED,
            "%s is missing, so the data directory is not whole. A copy of sluice.db alone, as VACUUM INTO makes it, has no events and no rows of views; restore a copy that BACKUP TO has made"
                .formatted(disk.describe(WalFile.name(number))));
      }
      WalFile file = new WalFile(disk, number);
      int end =
          file.replay(
              record -> {
                goesOn.set(record.length == 0);
                if (record.length > 0) {
                  records.accept(record, number);
                }
              });
      ends.put(number, (long) end);
      // A crash can tear only the last commit.
      torn = !file.isBlankFrom(end);
      if (torn && file.hasFrameFrom(end)) {
        throw damaged();
      }
    }
    for (long later : files.tailSet(first)) {
      if (disk.size(WalFile.name(later)) > 0) {
        throw damaged();
      }
    }
    allocated = disk.size(WalFile.name(ends.lastKey()));
    mend();
    for (long number : files) {
      disk.delete(WalFile.name(number));
    }
  }

  /**
   * Returns once a record of each log is on disk, and pins their file for those with no older one.
   */
  void commit(Map<Long, byte[]> records) {
    Commit own = new Commit(records);
    waiting.add(own);
    synchronized (this) {
      if (!own.done) {
        writeWaiting();
      }
    }
    if (own.failure != null) {
      throw failure(own.failure);
    }
  }

  /**
   * Begins a new file if the last has so many bytes and that can be done. Gives the last's number.
   */
  synchronized long roll(long leastBytes) {
    long last = ends.lastKey();
    if (closed || ends.lastEntry().getValue() < leastBytes) {
      return last;
    }
    try {
      disk.create(WalFile.name(last + 1), new byte[0]);
      append(List.of(NEXT_FILE), 0);
    } catch (IOException e) {
      LOG.debug("The write-ahead log goes on in its file", e);
      return last;
    }
    ends.put(last + 1, 0L);
    allocated = 0;
    return last + 1;
  }

  /** Says that a log needs no file before this one. */
  synchronized void pin(long log, long file) {
    pins.merge(log, file, Math::max);
  }

  synchronized void unpin(long log) {
    pins.remove(log);
  }

  synchronized boolean needsBefore(long log, long file) {
    return pins.getOrDefault(log, file) < file;
  }

  synchronized long firstNeeded() {
    return pins.values().stream().reduce(ends.lastKey(), Math::min);
  }

  /** The files, and where the frames of each end. */
  synchronized NavigableMap<Long, Long> files() {
    return new TreeMap<>(ends);
  }

  void deleteBefore(long first) {
    for (long number : files().headMap(first).keySet()) {
      try {
        disk.delete(WalFile.name(number));
      } catch (IOException e) {
        throw failure(e);
      }
      synchronized (this) {
        ends.remove(number);
      }
    }
  }

  synchronized void close() {
    closed = true;
  }

  private void writeWaiting() {
    List<Commit> commits = new ArrayList<>();
    for (Commit next; (next = waiting.poll()) != null; ) {
      next.done = true;
      commits.add(next);
    }
    try {
      long file =
          write(commits.stream().flatMap(commit -> commit.records.values().stream()).toList());
      commits.forEach(
          commit -> commit.records.keySet().forEach(log -> pins.putIfAbsent(log, file)));
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      commits.forEach(commit -> commit.failure = e);
    }
  }

  private long write(List<byte[]> records) throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    long file = roll(FULL_FILE);
    append(records, GROWTH);
    return file;
  }

  private void append(List<byte[]> records, int growth) throws IOException {
    mend();
    long file = ends.lastKey();
    long position = ends.lastEntry().getValue();
    int length = WalFile.frameLength(records);
    int size = position + length <= allocated ? length : Math.max(length, growth);
    try {
      disk.write(WalFile.name(file), position, WalFile.frame(file, position, records, size));
    } catch (IOException e) {
      torn = true;
      try {
        // Or a crash could bring back a commit that was refused.
        mend();
      } catch (IOException again) {
        e.addSuppressed(again);
      }
      throw e;
    }
    ends.put(file, position + length);
    allocated = Math.max(allocated, position + size);
  }

  private void mend() throws IOException {
    if (torn) {
      allocated = ends.lastEntry().getValue();
      disk.truncate(WalFile.name(ends.lastKey()), allocated);
      torn = false;
    }
  }

  private SluiceException failure(Throwable cause) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The data directory %s cannot be written: %s"
            .formatted(disk.describe(""), Objects.requireNonNullElse(cause.getMessage(), cause)),
        cause);
  }

  private SluiceException damaged() {
    long file = ends.lastKey();
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "%s is damaged at byte %d, and later events depend on those there; restore the data directory from a backup"
            .formatted(disk.describe(WalFile.name(file)), ends.get(file)));
  }
}
