package io.sluice.engine.journal;

import io.sluice.storage.disk.Disk;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A disk that tells of each change before it is made and when it is half made, and can be full. */
final class FaultyDisk implements Disk {
  private final Disk real;
  Runnable onChange = () -> {};
  BooleanSupplier isFull = () -> false;

  FaultyDisk(Disk real) {
    this.real = real;
  }

  @Override
  public void create(String name, byte[] content) throws IOException {
    onChange.run();
    real.create(name, Arrays.copyOf(content, content.length / 2));
    halfway();
    real.create(name, content);
    onChange.run();
  }

  @Override
  public void write(String name, long position, byte[] bytes) throws IOException {
    real.write(name, position, Arrays.copyOf(bytes, Math.min(40, bytes.length / 2)));
    halfway();
    real.write(name, position, bytes);
    // As when the bytes are written and the sync fails.
    halfway();
  }

  @Override
  public void truncate(String name, long size) throws IOException {
    real.truncate(name, size);
  }

  @Override
  public void read(String name, long position, byte[] target, int length) throws IOException {
    real.read(name, position, target, length);
  }

  @Override
  public long size(String name) throws IOException {
    return real.size(name);
  }

  @Override
  public void delete(String name) throws IOException {
    onChange.run();
    real.delete(name);
    onChange.run();
  }

  @Override
  public List<String> list(String folder) throws IOException {
    return real.list(folder);
  }

  @Override
  public String describe(String name) {
    return real.describe(name);
  }

  @Override
  public void close() {
    real.close();
  }

  private void halfway() throws IOException {
    onChange.run();
    if (isFull.getAsBoolean()) {
      throw new IOException("No space left on device");
    }
  }
}
