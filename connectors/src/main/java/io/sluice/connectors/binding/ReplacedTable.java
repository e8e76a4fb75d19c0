package io.sluice.connectors.binding;

import io.sluice.connectors.table.lookup.CachePolicy;
import io.sluice.connectors.table.lookup.LoadedLookup;
import io.sluice.connectors.table.lookup.Lookup;
import io.sluice.connectors.table.lookup.Matches;
import io.sluice.connectors.table.lookup.RowIndex;
import io.sluice.connectors.table.lookup.RowOrigin;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the store of a lookup table, with the rows that INSERT has given. A lookup sees
 * each change at once. Its own lock guards the rows.
 */
public final class ReplacedTable implements RowOrigin {
  private static final CachePolicy UNTIL_CHANGED =
      new CachePolicy(ChronoUnit.FOREVER.getDuration(), Long.MAX_VALUE);

  private final List<Field> columns;
  private final Converter converter;
  private final List<List<@Nullable Object>> rows = new ArrayList<>();
  private volatile long version;

  ReplacedTable(List<Field> columns, ZoneId zone) {
    this.columns = columns;
    this.converter = new Converter(new Times(null, Times.Unit.MS, zone), Set.of());
  }

  /** As {@link StreamBinding#convertColumn}. A number for a DATETIME counts milliseconds. */
  public @Nullable Object convertColumn(@Nullable Object value, int column) {
    try {
      return converter.convert(value, columns.get(column).type());
    } catch (Mismatch mismatch) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE, mismatch.describe(columns.get(column).name()));
    }
  }

  /** Takes converted rows, all or none. */
  public synchronized void add(List<List<@Nullable Object>> more) {
    if (rows.size() + more.size() > ReplacedSink.MOST_ROWS) {
      throw ReplacedSink.tooMany("lookup table");
    }
    rows.addAll(more);
    version = version + 1;
  }

  public synchronized void clear() {
    rows.clear();
    version = version + 1;
  }

  @Override
  public synchronized void read(List<List<Object>> keys, RowIndex index) {
    rows.forEach(row -> index.add(row, List.of()));
  }

  @Override
  public void close() {}

  Lookup open(List<Integer> keyColumns, Consumer<String> warnings) {
    return new CurrentLookup(() -> new LoadedLookup(this, keyColumns, UNTIL_CHANGED, warnings));
  }

  /** Loads the rows anew after each change. Its own lock guards its fields. */
  private final class CurrentLookup implements Lookup {
    private final Supplier<Lookup> loader;
    private Lookup loaded;
    private long loadedVersion = version;

    CurrentLookup(Supplier<Lookup> loader) {
      this.loader = loader;
      this.loaded = loader.get();
    }

    @Override
    public @Nullable Matches probe(List<? extends @Nullable Object> key) {
      return current().probe(key);
    }

    @Override
    public List<Matches> fetch(List<? extends List<? extends @Nullable Object>> keys)
        throws InterruptedException {
      return current().fetch(keys);
    }

    @Override
    public long loadedBytes() {
      return current().loadedBytes();
    }

    @Override
    public void close() {}

    private synchronized Lookup current() {
      if (loadedVersion != version) {
        loadedVersion = version;
        loaded = loader.get();
      }
      return loaded;
    }
  }
}
