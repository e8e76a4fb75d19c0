package io.sluice.connectors.spi;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.List;

/** Writes one query's rows to a sink. One thread calls it at a time. */
public interface SinkWriter extends AutoCloseable {
  /**
   * Returns once the outside has the changes durably. Every wait has a timeout and answers an
   * interrupt. After a failure the same changes may be given again.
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

  /** Does not wait long for the outside. May be called twice. */
  @Override
  void close();
}
