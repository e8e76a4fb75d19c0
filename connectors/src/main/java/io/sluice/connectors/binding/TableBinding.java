package io.sluice.connectors.binding;

import io.sluice.connectors.table.lookup.Lookup;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** A checked {@code CREATE TABLE}, from which lookups are opened. */
public final class TableBinding extends Binding {
  private final List<Field> columns;
  private final BiFunction<List<Integer>, Consumer<String>, Lookup> opener;
  private final Optional<ReplacedTable> replacement;

  TableBinding(
      List<Field> columns,
      Origin origin,
      BiFunction<List<Integer>, Consumer<String>, Lookup> opener,
      Optional<ReplacedTable> replacement) {
    super(origin);
    this.replacement = replacement;
    this.columns = List.copyOf(columns);
    this.opener = replacement.isPresent() ? replacement.get()::open : opener;
  }

  /** At least one. */
  public List<Field> columns() {
    return columns;
  }

  /** Present if its rows come from INSERT, and its store is never opened. */
  public Optional<ReplacedTable> replacement() {
    return replacement;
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
