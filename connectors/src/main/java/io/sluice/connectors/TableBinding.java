package io.sluice.connectors;

import io.sluice.connectors.lookup.Lookup;
import io.sluice.connectors.spi.Options;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** A checked {@code CREATE TABLE}, from which lookups are opened. Immutable. */
public final class TableBinding {
  private final List<Field> columns;
  private final StreamBinding.Origin origin;
  private final BiFunction<List<Integer>, Consumer<String>, Lookup> opener;

  TableBinding(
      List<Field> columns,
      StreamBinding.Origin origin,
      BiFunction<List<Integer>, Consumer<String>, Lookup> opener) {
    this.columns = List.copyOf(columns);
    this.origin = origin;
    this.opener = opener;
  }

  /** At least one. */
  public List<Field> columns() {
    return columns;
  }

  /** The table's own keys. */
  public Options options() {
    return origin.options();
  }

  public String type() {
    return origin.type();
  }

  /** The connection in the catalog that the table depends on. */
  public Optional<String> connection() {
    return origin.connection();
  }

  /** The schemas in the catalog that the table depends on. */
  public List<String> schemas() {
    return origin.schemas();
  }

  public Recipe recipe() {
    return origin.recipe();
  }

  /**
   * Opens a lookup without waiting for the store: only a fetch shows whether it is there.
   *
   * @param keyColumns indexes of columns; none, to read the whole table
   * @param warnings is told during a fetch, on any thread, of each row that is left out because no
   *     key can find it, such as a malformed line of a file
   */
  public Lookup open(List<Integer> keyColumns, Consumer<String> warnings) {
    return opener.apply(List.copyOf(keyColumns), warnings);
  }
}
