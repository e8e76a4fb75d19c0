package io.sluice.planner.catalog;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a query knows of a materialized view, besides its columns.
 *
 * @param key the columns by which its query groups or partitions
 * @param changing whether rows leave it other than by its retention
 * @param inTime whether a window is cut from it, so that the query takes its rows as events
 * @param table null for all but a stored table, which is read as a view is
 * @param asOf whether events meet its rows as they are then, in a temporal join
 */
public record ViewSchema(
    List<Integer> key,
    ResultTime time,
    boolean changing,
    boolean inTime,
    @Nullable TableSchema table,
    boolean asOf)
    implements Serializable {
  public ViewSchema(
      List<Integer> key,
      ResultTime time,
      boolean changing,
      boolean inTime,
      @Nullable TableSchema table) {
    this(key, time, changing, inTime, table, false);
  }
}
