package io.sluice.engine.api;

import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.ColumnOrigin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What running a statement gave. */
public sealed interface Outcome {
  /** The number of rows inserted; 0 for a definition. */
  record UpdateCount(long count, List<String> warnings) implements Outcome {
    public UpdateCount(long count) {
      this(count, List.of());
    }
  }

  /**
   * A result whose rows go to the sink.
   *
   * @param continuous whether it follows streams, rather than ending by itself
   * @param origins one for each column of a SELECT, and otherwise none
   * @param resumable where it begins, if it gives at most one row for each row of one subscription.
   *     Each row's arrival number is then its position.
   */
  record Result(
      List<Field> columns,
      QueryHandle query,
      boolean continuous,
      List<ColumnOrigin> origins,
      @Nullable ReadPosition resumable)
      implements Outcome {
    public Result(
        List<Field> columns, QueryHandle query, boolean continuous, List<ColumnOrigin> origins) {
      this(columns, query, continuous, origins, null);
    }
  }
}
