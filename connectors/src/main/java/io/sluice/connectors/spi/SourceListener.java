package io.sluice.connectors.spi;

import io.sluice.core.spi.SluiceException;
import java.util.Map;
import java.util.Set;

/**
 * Takes what a source instance gives, one call at a time. A call may block to slow the source down,
 * and must then answer an interrupt, by which the source closes.
 */
public interface SourceListener {
  void onMessage(Message message) throws InterruptedException;

  /**
   * As {@link #onMessage}, for a thread that must not wait. It neither blocks nor closes the
   * source.
   *
   * @return whether it took the message; if not, {@link #onMessage} is to be called with it
   */
  default boolean offer(Message message) {
    return false;
  }

  /** Input that could not become a message. The payload may be only its beginning. */
  void onRejected(String reason, Message message) throws InterruptedException;

  /**
   * Names every partition of a source whose partitions each have a time of their own, with the
   * offset that it goes on from. Called before the instance is returned, and again when partitions
   * are added.
   */
  default void onPartitions(Map<String, String> offsets) throws InterruptedException {}

  /**
   * Names the partitions that hold messages which have not been given yet, or may do so. Time waits
   * for these, however long they are silent. Called when they change, a few times a second at most.
   */
  default void onBacklog(Set<String> partitions) throws InterruptedException {}

  /** The source lost its connection and is trying to get it back. */
  void onDisconnected(String reason) throws InterruptedException;

  void onReconnected() throws InterruptedException;

  /**
   * Messages may be missing between those given so far and the next. It is stored before any later
   * message or offset, and shown to whoever reads across it.
   */
  default void onGap(Gap gap) throws InterruptedException {}

  /** Where to go on, if that has changed with no message. It is stored before any later one. */
  default void onPosition(Position position) throws InterruptedException {}

  /** All input has been given. The last call. */
  void onEnd() throws InterruptedException;

  /** The source cannot go on. The last call. */
  void onFailure(SluiceException failure) throws InterruptedException;
}
