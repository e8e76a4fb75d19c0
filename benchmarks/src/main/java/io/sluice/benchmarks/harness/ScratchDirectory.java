package io.sluice.benchmarks.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A new directory on the disk of this checkout. Closing deletes it. */
public final class ScratchDirectory implements AutoCloseable {
  private final Path path;

  public ScratchDirectory() throws IOException {
    path = Files.createTempDirectory(ClassPath.target(), "scratch");
  }

  public Path path() {
    return path;
  }

  /** The length of all files in it. One that an engine deletes meanwhile counts as empty. */
  public long bytes() {
    return bytes(path.toFile());
  }

  private static long bytes(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.length()
        : Stream.of(children).mapToLong(ScratchDirectory::bytes).sum();
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
