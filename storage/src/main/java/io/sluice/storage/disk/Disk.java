package io.sluice.storage.disk;

import java.io.IOException;
import java.util.List;

/**
 * Files by their relative names, such as {@code wal/7.wal}. A change is durable when its method
 * returns, except for a deletion. Safe for many threads, and no interrupt harms it.
 */
public interface Disk extends AutoCloseable {
  /** Makes a file, and its folder. After a failure or a crash a part of it may be there. */
  void create(String name, byte[] content) throws IOException;

  /** Writes over a part of a file, or past its end. */
  void write(String name, long position, byte[] bytes) throws IOException;

  void truncate(String name, long size) throws IOException;

  /** Fills the first {@code length} bytes of the target, or throws. */
  void read(String name, long position, byte[] target, int length) throws IOException;

  long size(String name) throws IOException;

  void delete(String name) throws IOException;

  /** The files at any depth in a folder. */
  List<String> list(String folder) throws IOException;

  /** What an error calls the file. */
  String describe(String name);

  @Override
  void close();
}
