package io.sluice.storage;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of a checkpoint that no data directory has: in the heap, or in a temporary file. */
final class HeldParts implements AutoCloseable {
  private final List<Integer> lengths;
  private List<byte[]> inHeap;

  /** Not a channel, which the interrupt of a cancelled statement would close. */
  private @Nullable RandomAccessFile file;

  HeldParts(List<byte[]> parts) {
    this.lengths = parts.stream().map(part -> part.length).toList();
    this.inHeap = parts;
  }

  List<byte[]> read() {
    if (file == null) {
      return inHeap;
    }
    List<byte[]> parts = lengths.stream().map(byte[]::new).toList();
    try {
      file.seek(0);
      for (byte[] part : parts) {
        file.readFully(part);
      }
    } catch (IOException e) {
      throw failed(e);
    }
    return parts;
  }

  void moveToFile() {
    if (file != null) {
      return;
    }
    try {
      File name = Files.createTempFile("sluice-state-", null).toFile();
      file = new RandomAccessFile(name, "rw");
      // Windows deletes no file that is open.
      if (!name.delete()) {
        name.deleteOnExit();
      }
      for (byte[] part : inHeap) {
        file.write(part);
      }
      inHeap = List.of();
    } catch (IOException e) {
      close();
      throw failed(e);
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      // Nothing in it is wanted.
    }
    file = null;
  }

  private static SluiceException failed(IOException cause) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED, "A temporary file failed: " + cause.getMessage(), cause);
  }
}
