package io.sluice.connectors.table.lookup;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.core.state.RowKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks its origin for the keys that it has not cached. */
public final class KeyedLookup implements Lookup {
  private final RowOrigin origin;
  private final Supplier<RowIndex> newIndex;
  private final Cache<RowKey, Matches> cache;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile long cachedBytes;

  public KeyedLookup(
      RowOrigin origin, List<Integer> keyColumns, CachePolicy policy, Consumer<String> warnings) {
    this.origin = origin;
    this.newIndex = () -> new RowIndex(keyColumns, policy.bytes(), warnings);
    this.cache =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(policy.timeToLive())
            .maximumWeight(policy.bytes())
            .weigher((RowKey key, Matches rows) -> MemoryEstimate.ofEntry(key.values(), rows))
            .build();
  }

  @Override
  public @Nullable Matches probe(List<? extends @Nullable Object> key) {
    Optional<List<Object>> normal = LookupKeys.normalize(key);
    return normal.isEmpty() ? Matches.NONE : cache.getIfPresent(new RowKey(normal.get()));
  }

  @Override
  public List<Matches> fetch(List<? extends List<? extends @Nullable Object>> keys)
      throws InterruptedException {
    List<Optional<List<Object>>> normal = keys.stream().map(LookupKeys::normalize).toList();
    Map<RowKey, Matches> found = new HashMap<>();
    List<List<Object>> missing = new ArrayList<>();
    for (List<Object> key : normal.stream().flatMap(Optional::stream).toList()) {
      Matches cached = cache.getIfPresent(new RowKey(key));
      if (found.putIfAbsent(new RowKey(key), cached == null ? Matches.NONE : cached) == null
          && cached == null) {
        missing.add(key);
      }
    }
    if (!missing.isEmpty()) {
      RowIndex index = newIndex.get();
      origin.read(missing, index);
      for (List<Object> key : missing) {
        found.put(new RowKey(key), index.get(key));
        cache.put(new RowKey(key), index.get(key));
      }
      cachedBytes = cache.policy().eviction().orElseThrow().weightedSize().orElseThrow();
    }
    return normal.stream()
        .map(key -> key.map(RowKey::new).map(found::get).orElse(Matches.NONE))
        .toList();
  }

  @Override
  public long cachedBytes() {
    return cachedBytes;
  }

  @Override
  public void dropCache() {
    cachedBytes = 0;
    cache.invalidateAll();
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      origin.close();
    }
  }
}
