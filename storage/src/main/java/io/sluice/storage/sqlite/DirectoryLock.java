package io.sluice.storage.sqlite;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a second engine off a data directory. The system frees it when the process dies. */
final class DirectoryLock implements AutoCloseable {
  static final String FILE = "sluice.lock";

  /** Closing any channel to the file would free this process's lock, so none may open a second. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path directory;
  private final FileChannel file;

  private DirectoryLock(Path directory, FileChannel file) {
    this.directory = directory;
    this.file = file;
  }

  static DirectoryLock take(Path given) {
    try {
      Path directory = create(given).toRealPath();
      if (!HELD.add(directory)) {
        throw inUse(given);
      }
      try {
        return lock(directory, given);
      } catch (IOException | RuntimeException e) {
        HELD.remove(directory);
        throw e;
      }
    } catch (IOException e) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "The data directory %s cannot be used: it must be a directory that this user may write to (%s)"
              .formatted(given, e),
          e);
    }
  }

  /** Whether the directory has had a database. */
  boolean isMarked() throws IOException {
    return file.size() > 0;
  }

  void mark() throws IOException {
    if (!isMarked()) {
      file.write(
          StandardCharsets.UTF_8.encode("Sluice locks this file while it uses the directory.\n"));
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      HELD.remove(directory);
    }
  }

  /** Only for its owner, since the catalog holds passwords. */
  static Path create(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      return directory;
    }
    Files.createDirectories(directory);
    if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
    }
    return directory;
  }

  private static DirectoryLock lock(Path directory, Path given) throws IOException {
    FileChannel file =
        FileChannel.open(
            directory.resolve(FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (file.tryLock() == null) {
      file.close();
      throw inUse(given);
    }
    return new DirectoryLock(directory, file);
  }

  private static SluiceException inUse(Path directory) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The data directory %s is locked: it is in use by another Sluice. Stop that one first, or choose another directory"
            .formatted(directory));
  }
}
