package io.sluice.planner;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Plan;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Function;

/**
 * A plain view may hold SQL that no continuous query can run, and that its reader did not write.
 */
final class PlainViews {
  private PlainViews() {}

  /** Plans a continuous query, and adds to a refusal which plain views are part of it. */
  static Plan naming(StreamCatalog catalog, Function<StreamCatalog, Plan> planning) {
    Set<String> views = new LinkedHashSet<>();
    try {
      return planning.apply(
          name -> {
            StreamSchema found = catalog.require(name);
            if (found.kind() == StreamSchema.Kind.PLAIN_VIEW) {
              views.add("the view '" + found.name() + "'");
            }
            return found;
          });
    } catch (SluiceException e) {
      if (views.isEmpty() || e.code() != ErrorCode.UNSUPPORTED_QUERY) {
        throw e;
      }
      throw new SluiceException(
          e.code(),
          e.getMessage()
              + ". The cause may be in "
              + String.join(" or ", views)
              + ", whose text is part of the query",
          e);
    }
  }
}
