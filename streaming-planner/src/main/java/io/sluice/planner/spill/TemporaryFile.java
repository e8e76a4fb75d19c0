package io.sluice.planner.spill;

/**
 * Bytes on disk for one thread, which are gone once it is closed. A failure is a {@link
 * SluiceException}.
 */
public interface TemporaryFile extends AutoCloseable {
  void append(byte[] bytes);

  byte[] read(long position, int length);

  @Override
  void close();
}
