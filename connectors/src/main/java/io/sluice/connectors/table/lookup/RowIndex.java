package io.sluice.connectors.table.lookup;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.RowKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rows of one reading of a table, by key. Filled by one thread, and then only read. */
public final class RowIndex {
  /** A value that did not fit its column, and is NULL in the row. */
  public record Fault(int column, String reason) {}

  private final List<Integer> keyColumns;
  private final long limit;
  private final Consumer<String> warnings;
  private final Map<RowKey, Matches> matches = new HashMap<>();
  private Predicate<List<Object>> wanted = key -> true;
  private long bytes;

  RowIndex(List<Integer> keyColumns, long limit, Consumer<String> warnings) {
    this.keyColumns = keyColumns;
    this.limit = limit;
    this.warnings = warnings;
  }

  public void add(List<@Nullable Object> row, List<Fault> faults) {
    for (Fault fault : faults) {
      if (keyColumns.contains(fault.column())) {
        skip(fault.reason());
        return;
      }
    }
    List<@Nullable Object> keyValues = new ArrayList<>(keyColumns.size());
    keyColumns.forEach(column -> keyValues.add(row.get(column)));
    Optional<List<Object>> key = LookupKeys.normalize(keyValues).filter(wanted);
    if (key.isEmpty()) {
      return;
    }
    if (!faults.isEmpty()) {
      fail(key.get(), faults.get(0).reason());
      return;
    }
    Matches found = matches.get(new RowKey(key.get()));
    if (found == null) {
      found = new Matches(new ArrayList<>(1), Optional.empty());
      put(key.get(), found);
    }
    if (found.failure().isEmpty()) {
      count(MemoryEstimate.of(row));
      found.rows().add(row);
    }
  }

  /** Reports a row that no key can find, since it or its key is unreadable. */
  public void skip(String reason) {
    warnings.accept("A row of the table is left out. " + reason);
  }

  /** Forgets what these keys have, and from now on takes rows only for them. */
  void restrictTo(List<List<Object>> keys) {
    for (List<Object> key : keys) {
      Matches earlier = matches.remove(new RowKey(key));
      if (earlier != null) {
        bytes -= MemoryEstimate.ofEntry(key, earlier);
      }
    }
    Set<RowKey> only = keys.stream().map(RowKey::new).collect(Collectors.toSet());
    wanted = key -> only.contains(new RowKey(key));
  }

  void fail(List<Object> key, String reason) {
    if (get(key).failure().isEmpty()) {
      put(key, new Matches(List.of(), Optional.of(reason)));
    }
  }

  Matches get(List<Object> key) {
    return matches.getOrDefault(new RowKey(key), Matches.NONE);
  }

  long bytes() {
    return bytes;
  }

  private void put(List<Object> key, Matches found) {
    count(MemoryEstimate.ofEntry(key, found));
    matches.put(new RowKey(key), found);
  }

  private void count(long more) {
    bytes += more;
    if (bytes > limit) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The rows that the join needs at once take more than the table's CACHE_SIZE of "
              + limit
              + " bytes; raise it, or join a database table on columns that select fewer rows");
    }
  }
}
