package io.sluice.engine.visibility;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.query.OpenQuery;

/**
 * Remembers who started the latest queries, as their rows in {@code sys.errors} outlive them. The
 * rows of a query that it does not know are for admins alone. Safe for many threads.
 */
final class QueryOwners {
  private static final int MOST_OF_A_KIND = 50_000;

  // Apart, so that many plain SELECTs do not push out a query that runs for long.
  private final Cache<String, String> continuous = newCache();
  private final Cache<String, String> finite = newCache();

  void add(Outcome.Result result, String user) {
    if (result.query() instanceof OpenQuery query) {
      (result.continuous() ? continuous : finite).put(query.status().id(), user);
    }
  }

  boolean isOwner(String user, String id) {
    return user.equals(continuous.getIfPresent(id)) || user.equals(finite.getIfPresent(id));
  }

  private static Cache<String, String> newCache() {
    return CacheBuilder.newBuilder().maximumSize(MOST_OF_A_KIND).build();
  }
}
