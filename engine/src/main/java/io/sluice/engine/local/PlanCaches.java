package io.sluice.engine.local;

import io.sluice.engine.catalog.Catalog;
import io.sluice.planner.PlanCache;
import io.sluice.planner.Planner;
import io.sluice.planner.catalog.StreamSchema;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Has the cache of plans for the catalog that was last asked for. Any change drops all plans. */
final class PlanCaches {
  private record Current(Catalog catalog, PlanCache plans) {}

  private final Planner planner;
  private final InputSizes sizes;
  private volatile @Nullable Current current;

  PlanCaches(Planner planner, InputSizes sizes) {
    this.planner = planner;
    this.sizes = sizes;
  }

  ToLongFunction<StreamSchema> sizes(Catalog catalog) {
    return stream -> sizes.of(stream, catalog);
  }

  PlanCache of(Catalog catalog) {
    Current known = current;
    if (known == null || !known.catalog.equals(catalog)) {
      known = new Current(catalog, new PlanCache(planner, catalog, sizes(catalog)));
      current = known;
    }
    return known.plans;
  }
}
