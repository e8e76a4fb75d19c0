package io.sluice.storage;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.disk.Checksums;
import io.sluice.storage.disk.DirectoryDisk;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;

/**
 * A small file of records for each standing query, which says what its target has. It changes with
 * every write to a target, so it shares no lock and need not wait for the disk: what is appended
 * outlasts the process at once. It is no part of a backup. One thread at a time uses an owner's.
 */
public final class ProgressFiles implements AutoCloseable {
  @FunctionalInterface
  private interface Work<T> {
    T run() throws IOException;
  }

  private final Path folder;

  /** Shared by all work, so that none goes on once another engine may have the directory. */
  private final ReadWriteLock open = new ReentrantReadWriteLock();

  private boolean closed;

  public ProgressFiles(Path folder) {
    this.folder = folder;
  }

  public List<Long> owners() {
    String[] names = Objects.requireNonNullElse(folder.toFile().list(), new String[0]);
    return Stream.of(names).filter(name -> name.matches("\\d{1,18}")).map(Long::valueOf).toList();
  }

  /** Those before the first that is torn or damaged. */
  public List<byte[]> read(long owner) {
    ByteBuffer content = ByteBuffer.wrap(use(() -> Files.readAllBytes(fileOf(owner))));
    List<byte[]> records = new ArrayList<>();
    while (content.remaining() > 2 * Integer.BYTES) {
      int length = content.getInt();
      int checksum = content.getInt();
      if (length <= 0
          || length > content.remaining()
          || checksum != Checksums.of(content.array(), content.position(), length)) {
        break;
      }
      byte[] record = new byte[length];
      content.get(record);
      records.add(record);
    }
    return records;
  }

  /** It must follow a {@link #replace}, with no failure since. */
  public void append(long owner, byte[] record, boolean force) {
    use(() -> write(fileOf(owner), true, List.of(record), force));
  }

  /** Returns once these are on disk in the place of all others. */
  public void replace(long owner, List<byte[]> records) {
    use(
        () -> {
          if (!Files.isDirectory(folder)) {
            Files.createDirectory(folder);
            DirectoryDisk.sync(folder.resolveSibling("."));
          }
          Files.move(
              write(draftOf(owner), false, records, true),
              fileOf(owner),
              StandardCopyOption.ATOMIC_MOVE);
          DirectoryDisk.sync(folder);
          return true;
        });
  }

  public void delete(long owner) {
    use(
        () -> {
          Files.deleteIfExists(draftOf(owner));
          if (Files.deleteIfExists(fileOf(owner))) {
            DirectoryDisk.sync(folder);
          }
          return true;
        });
  }

  @Override
  public void close() {
    open.writeLock().lock();
    try {
      closed = true;
    } finally {
      open.writeLock().unlock();
    }
  }

  private static Path write(Path file, boolean appends, List<byte[]> records, boolean force)
      throws IOException {
    try (FileOutputStream output = new FileOutputStream(file.toFile(), appends)) {
      for (byte[] record : records) {
        output.write(
            ByteBuffer.allocate(2 * Integer.BYTES + record.length)
                .putInt(record.length)
                .putInt(Checksums.of(record, 0, record.length))
                .put(record)
                .array());
      }
      if (force) {
        output.getFD().sync();
      }
    }
    return file;
  }

  private Path fileOf(long owner) {
    return folder.resolve(String.valueOf(owner));
  }

  private Path draftOf(long owner) {
    return folder.resolve(owner + ".new");
  }

  private <T> T use(Work<T> work) {
    open.readLock().lock();
    try {
      if (closed) {
        throw new IOException("it is closed");
      }
      return work.run();
    } catch (IOException e) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "The data directory's folder %s cannot be used: %s".formatted(folder, e.getMessage()),
          e);
    } finally {
      open.readLock().unlock();
    }
  }
}
