package io.sluice.connectors.spi;

import io.sluice.core.spi.SluiceException;

/**
 * Takes what a source instance gives, one call at a time. A call may block to slow the source down,
 * and must then answer an interrupt, by which the source closes.
 */
public interface SourceListener {
  void onMessage(Message message) throws InterruptedException;

  /** Input that could not become a message. The payload may be only its beginning. */
  void onRejected(String reason, Message message) throws InterruptedException;

  /** The source lost its connection and is trying to get it back. */
  void onDisconnected(String reason) throws InterruptedException;

  void onReconnected() throws InterruptedException;

  /** All input has been given. The last call. */
  void onEnd() throws InterruptedException;

  /** The source cannot go on. The last call. */
  void onFailure(SluiceException failure) throws InterruptedException;
}
