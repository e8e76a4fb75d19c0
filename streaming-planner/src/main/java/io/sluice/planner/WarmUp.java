package io.sluice.planner;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Loads the planner's classes, which takes seconds that a first query should not wait for. */
public final class WarmUp {
  private static final AtomicBoolean BEGUN = new AtomicBoolean();
  private static final CompletableFuture<Boolean> DONE = new CompletableFuture<>();

  private WarmUp() {}

  /** Only the first call in a JVM does anything. */
  public static void run(Planner planner) {
    if (!BEGUN.getAndSet(true)) {
      try {
        planSamples(planner);
      } finally {
        DONE.complete(true);
      }
    }
  }

  /** Waits for that first call, which must have been set going. */
  public static void await() {
    DONE.join();
  }

  private static void planSamples(Planner planner) {
    List<Field> columns = List.of(new Field("k", DataType.STRING), new Field("v", DataType.FLOAT));
    StreamSchema stream =
        StreamSchema.stream(Statement.USER_SCHEMA, "s", columns, List.of(), StreamTime.PROCESSING);
    String sql =
        """
        SELECT STREAM window_end, k, AVG(v + 1)
        FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(rowtime), INTERVAL '1' SECOND))
        WHERE v > 0 GROUP BY window_end, k\
        """;
    planner.plan(((Statement.Query) planner.parse(sql)).query(), List.of(), unused -> stream);
    String select = "SELECT k, COUNT(*) FROM s WHERE v > 0 GROUP BY k ORDER BY 2 LIMIT 1";
    new PlanCache(planner, unused -> stream, unused -> 0)
        .plan(select, (Statement.Query) planner.parse(select), List.of());
    Statement.Advance advance = (Statement.Advance) planner.parse("ADVANCE STREAM s TO UPPER('a')");
    planner.time(advance, List.of());
  }
}
