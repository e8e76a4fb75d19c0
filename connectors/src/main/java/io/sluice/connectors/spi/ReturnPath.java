package io.sluice.connectors.spi;

/** The connection on which a message came, for a format whose protocol answers the sender. */
@FunctionalInterface
public interface ReturnPath {
  /**
   * Publishes at most once. Any thread may call it, and it neither blocks nor throws.
   *
   * @return false if it has sent nothing, as after the connection has ended
   */
  boolean publish(String topic, byte[] payload);
}
