package io.sluice.connectors.spi;

import io.sluice.core.spi.TypeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an open table. Called from several threads at once. */
public interface TableReader extends AutoCloseable {
  /** Takes what was read, and may end the reading by throwing. */
  interface Receiver {
    /**
     * The rows that follow answer these keys, and replace any that were given for them before. Rows
     * with other keys are ignored, as a store may be looser about equality than Sluice.
     */
    void begin(List<List<Object>> keys);

    /** A value for each declared column, of a class that {@link RowWriter} lists. */
    void row(List<@Nullable Object> values);

    /** The store cannot look for this key, but can for others. */
    void refused(List<Object> key, String reason);
  }

  /**
   * Gives each row that has one of the keys, in one part or several.
   *
   * @param keys distinct, without nulls, and boxed as {@link TypeKind} says; with no key columns,
   *     one empty key
   * @throws SluiceException with {@code SOURCE_UNAVAILABLE} if trying again may help, and with
   *     another code if not
   */
  void read(List<List<Object>> keys, Receiver receiver) throws InterruptedException;

  /** Does not wait for the store. Called once. */
  @Override
  void close();
}
