package io.sluice.connectors.spi;

/**
 * Where a writer that is exact through a crash says what it is about to do. Once an intent is
 * stored, the rows of that write are not given again after a crash; the intent is, to {@link
 * SinkWriter#finish}.
 */
@FunctionalInterface
public interface IntentLog {
  /**
   * Returns once the intent is on disk, in the place of any earlier one. Called during a write,
   * before that changes anything outside.
   *
   * @param intent all that is needed to tell how much of the write was done, and to do the rest
   */
  void store(byte[] intent);
}
