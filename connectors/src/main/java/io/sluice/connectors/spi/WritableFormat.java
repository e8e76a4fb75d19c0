package io.sluice.connectors.spi;

/** A format that sinks can write too. */
public interface WritableFormat extends Format {
  /** Whether rows are lines of text, which a file can hold one after another. */
  default boolean writesLines() {
    return false;
  }

  /**
   * Prepares to write a query's rows, whose columns are the context's declared ones.
   *
   * @throws SluiceException if the format cannot hold them
   */
  Encoder encoder(FormatContext context);
}
