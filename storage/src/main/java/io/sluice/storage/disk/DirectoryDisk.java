package io.sluice.storage.disk;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.MoreExecutors;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/**
 * The files of a directory. It uses no {@link FileChannel} for their content, since an interrupt of
 * one thread would close that for all. Its own lock keeps a folder from going as a file is made.
 */
public final class DirectoryDisk implements Disk {
  private static final int MOST_OPEN_FILES = 128;

  private record Access(String name, String mode) {}

  /** One thread at a time, as the file has one position. */
  private static final class Handle {
    private final RandomAccessFile file;
    private boolean closed;

    Handle(RandomAccessFile file) {
      this.file = file;
    }

    synchronized boolean run(Work work) throws IOException {
      if (!closed) {
        work.on(file);
      }
      return !closed;
    }

    synchronized void close() {
      closed = true;
      try {
        file.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @FunctionalInterface
  private interface Work {
    void on(RandomAccessFile file) throws IOException;
  }

  private final Path root;
  private final Cache<Access, Handle> open =
      CacheBuilder.newBuilder()
          .maximumSize(MOST_OPEN_FILES)
          .<Access, Handle>removalListener(gone -> requireNonNull(gone.getValue()).close())
          .build();

  public DirectoryDisk(Path root) {
    this.root = root.toAbsolutePath();
  }

  @Override
  public void create(String name, byte[] content) throws IOException {
    Path file = root.resolve(name);
    FileOutputStream output;
    synchronized (this) {
      makeFolder(requireNonNull(file.getParent()));
      output = new FileOutputStream(file.toFile());
    }
    try (output) {
      output.write(content);
      output.getFD().sync();
    }
    sync(requireNonNull(file.getParent()));
  }

  @Override
  public void write(String name, long position, byte[] bytes) throws IOException {
    use(
        new Access(name, "rwd"),
        file -> {
          file.seek(position);
          file.write(bytes);
        });
  }

  @Override
  public void truncate(String name, long size) throws IOException {
    use(
        new Access(name, "rwd"),
        file -> {
          file.setLength(size);
          file.getFD().sync();
        });
  }

  @Override
  public void read(String name, long position, byte[] target, int length) throws IOException {
    use(
        new Access(name, "r"),
        file -> {
          file.seek(position);
          file.readFully(target, 0, length);
        });
  }

  @Override
  public long size(String name) throws IOException {
    return Files.size(root.resolve(name));
  }

  @Override
  public void delete(String name) throws IOException {
    open.invalidateAll(List.of(new Access(name, "r"), new Access(name, "rwd")));
    Path file = root.resolve(name);
    Files.deleteIfExists(file);
    synchronized (this) {
      Path folder = requireNonNull(file.getParent());
      // Succeeds only for an empty one.
      var unused = !Files.isSymbolicLink(folder) && folder.toFile().delete();
    }
  }

  @Override
  public List<String> list(String folder) throws IOException {
    if (!Files.isDirectory(root.resolve(folder))) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(root.resolve(folder), FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> root.relativize(file).toString().replace(File.separatorChar, '/'))
          .toList();
    }
  }

  @Override
  public String describe(String name) {
    return root.resolve(name).toString();
  }

  @Override
  public void close() {
    open.invalidateAll();
  }

  /** Makes a file durable, or the names in a folder. Windows can open no folder, and needs not. */
  public static void sync(Path path) throws IOException {
    boolean isFolder = Files.isDirectory(path);
    if (!isFolder || File.separatorChar == '/') {
      try (AsynchronousFileChannel channel =
          AsynchronousFileChannel.open(
              path,
              Set.of(isFolder ? StandardOpenOption.READ : StandardOpenOption.WRITE),
              MoreExecutors.newDirectExecutorService())) {
        channel.force(true);
      }
    }
  }

  private static void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Path parent = requireNonNull(folder.getParent());
      makeFolder(parent);
      Files.createDirectory(folder);
      sync(parent);
    }
  }

  private void use(Access access, Work work) throws IOException {
    try {
      Handle handle;
      do {
        handle =
            open.get(
                access,
                () ->
                    new Handle(
                        new RandomAccessFile(root.resolve(access.name).toFile(), access.mode)));
      } while (!handle.run(work));
    } catch (ExecutionException e) {
      throw (IOException) requireNonNull(e.getCause());
    }
  }
}
