package io.sluice.connectors.table.lookup;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds all rows of an origin that cannot be asked for single keys, until they are too old. */
public final class LoadedLookup implements Lookup {
  private record Loaded(RowIndex index, long nanoTime) {
    Matches get(List<? extends @Nullable Object> key) {
      return LookupKeys.normalize(key).map(index::get).orElse(Matches.NONE);
    }
  }

  private final RowOrigin origin;
  private final Supplier<RowIndex> newIndex;
  private final long nanosToLive;
  private volatile @Nullable Loaded loaded;

  public LoadedLookup(
      RowOrigin origin, List<Integer> keyColumns, CachePolicy policy, Consumer<String> warnings) {
    this.origin = origin;
    this.newIndex = () -> new RowIndex(keyColumns, policy.bytes(), warnings);
    this.nanosToLive = TimeUnit.NANOSECONDS.convert(policy.timeToLive());
  }

  @Override
  public @Nullable Matches probe(List<? extends @Nullable Object> key) {
    Loaded rows = fresh();
    return rows == null ? null : rows.get(key);
  }

  @Override
  public synchronized List<Matches> fetch(List<? extends List<? extends @Nullable Object>> keys)
      throws InterruptedException {
    Loaded rows = fresh();
    if (rows == null) {
      loaded = null;
      RowIndex index = newIndex.get();
      origin.read(List.of(), index);
      rows = new Loaded(index, System.nanoTime());
      loaded = rows;
    }
    return keys.stream().map(rows::get).toList();
  }

  @Override
  public long loadedBytes() {
    Loaded rows = loaded;
    return rows == null ? 0 : rows.index().bytes();
  }

  private @Nullable Loaded fresh() {
    Loaded rows = loaded;
    return rows != null && System.nanoTime() - rows.nanoTime() < nanosToLive ? rows : null;
  }

  @Override
  public void close() {
    origin.close();
  }
}
