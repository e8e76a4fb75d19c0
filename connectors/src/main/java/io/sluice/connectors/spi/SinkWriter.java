package io.sluice.connectors.spi;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;

/** Writes one query's rows to a sink. One thread calls it at a time. */
public interface SinkWriter extends AutoCloseable {
  /**
   * Returns once the outside has the changes durably. Every wait has a timeout and answers an
   * interrupt. After a failure the same changes are given again.
   *
   * @param changes has removals only if the sink has a key
   * @return a reason for each row that the outside can never take; the others are written
   * @throws SluiceException with {@code SOURCE_UNAVAILABLE} if trying again may help, and with
   *     another code if not
   */
  List<String> write(List<Change> changes) throws InterruptedException;

  /** As {@link #write}, for a row error under {@code SEND_ERROR=true}. */
  default void writeError(String reason) throws InterruptedException {
    throw new SluiceException(ErrorCode.INVALID_DEFINITION, "This sink has no place for errors");
  }

  /**
   * The most rows that a write is to have. Progress is recorded after each write, so a crash
   * repeats no more. With no such limit, or with a key, the rows of one update are never parted.
   */
  default OptionalInt rowsPerWrite() {
    return OptionalInt.empty();
  }

  /** How long a row may wait for others to fill a write. */
  default Duration linger() {
    return Duration.ZERO;
  }

  /**
   * As {@link #write}, for what is left of a write whose intent an earlier writer of this sink gave
   * to {@link SinkRows#intents}. It comes before any other write, and again until it succeeds.
   */
  default List<String> finish(byte[] intent) throws InterruptedException {
    throw new SluiceException(
        ErrorCode.INTERNAL_ERROR, "This sink stored an intent that it cannot finish");
  }

  /** Does not wait long for the outside. May be called twice. */
  @Override
  void close();
}
