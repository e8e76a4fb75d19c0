package io.sluice.connectors.spi;

import io.sluice.core.spi.SluiceException;
import java.io.IOException;

/** Turns payloads into rows. */
@FunctionalInterface
public interface Decoder {
  /**
   * Writes the payload's rows, which must not depend on earlier payloads. Any exception rejects the
   * message and takes back its rows; the text of a {@link SluiceException} is shown as it is.
   */
  void decode(byte[] payload) throws IOException;
}
