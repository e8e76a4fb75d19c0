package io.sluice.connectors.client.mqtt;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The bytes to and from a broker. One thread reads it, and one writes. */
interface BrokerChannel {
  /** Connects. It may not answer an interrupt, but does answer {@link #close}. */
  void open() throws IOException;

  /** A read fails once the broker has been silent for too long. */
  InputStream input() throws IOException;

  OutputStream output() throws IOException;

  /** Does not wait for the broker. */
  void close();
}
